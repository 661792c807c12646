// One call frees an outside caller's buffer and one of the function's own. Only the first free stays.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s --buffer-deallocation-pipeline | FileCheck %s

// CHECK-LABEL: func.func @sometimes(
// CHECK: %[[OWN:.*]] = memref.alloc
// CHECK: call @both_borrowing
// CHECK: memref.dealloc %[[OWN]]
// CHECK-LABEL: func.func private @sometimes_borrowing(

!m = memref<4xi32>

func.func @both(%x: !m, %y: !m) {
  memref.dealloc %x : !m
  memref.dealloc %y : !m
  return
}

func.func @sometimes(%x: !m, %c: i1) {
  %own = memref.alloc() : !m
  scf.if %c {
    func.call @both(%x, %own) : (!m, !m) -> ()
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 2 {
    %c = arith.cmpi eq, %i, %c0 : index
    %a = memref.alloc() : !m
    func.call @sometimes(%a, %c) : (!m, i1) -> ()
  }
  return
}
