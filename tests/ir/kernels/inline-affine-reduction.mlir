// The counter of an scf.for is no affine symbol. An affine.for that is bounded by it becomes an
// scf.for, but a parallel reduction has no such form, so its function stays.
// RUN: bufd-opt %s --inline-private-functions | mlir-opt | FileCheck %s
// RUN: bufd-opt %s --outline-and-bufferize | mlir-opt -o /dev/null

func.func private @sum(%m: memref<16xi32>, %n: index) -> i32 {
  %sum = affine.parallel (%i) = (0) to (symbol(%n)) reduce ("addi") -> i32 {
    %x = affine.load %m[%i] : memref<16xi32>
    affine.yield %x : i32
  }
  return %sum : i32
}

func.func private @set(%m: memref<16xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to %n {
    affine.store %x, %m[%i] : memref<16xi32>
  }
  return
}

// CHECK-LABEL: func.func @f
// CHECK: scf.for %[[N:.*]] =
// CHECK-NEXT: %[[SUM:.*]] = func.call @sum(%{{.*}}, %[[N]])
// CHECK: scf.for
// CHECK: memref.store %[[SUM]]
func.func @f(%m: memref<16xi32>, %count: index) {
  %c1 = arith.constant 1 : index
  scf.for %n = %c1 to %count step %c1 {
    %sum = func.call @sum(%m, %n) : (memref<16xi32>, index) -> i32
    func.call @set(%m, %n, %sum) : (memref<16xi32>, index, i32) -> ()
  }
  return
}
