// Parts of one object are called distinct only where LLVM cannot find out that they are such parts.
// RUN: bufd-opt %s --plan-buffers=across-calls --outline-kernels | FileCheck %s --check-prefix=HEAP
// RUN: bufd-opt %s --plan-buffers=across-calls --outline-kernels --plan-buffers=arena | FileCheck %s --check-prefix=HEAP
// RUN: for home in global argument; do bufd-opt %s --plan-buffers=arena-in=$home --outline-kernels | FileCheck %s --check-prefix=FIXED || exit; done
// RUN: for home in global argument typed-globals; do bufd-opt %s --plan-buffers=arena --outline-kernels --plan-buffers=arena-in=$home | FileCheck %s --check-prefix=FIXED || exit; done
// RUN: differential --file %s --passes 'func.func(plan-buffers{arena})'

// HEAP-LABEL: private @kernel_add
// HEAP-NEXT: memref.distinct_objects
// HEAP-NOT: memref.distinct_objects
// FIXED-NOT: memref.distinct_objects
// FIXED: call @kernel_add
// FIXED-NOT: memref.distinct_objects
func.func private @layer(%x: i32) -> i32 {
  %a = memref.alloc() : memref<8xi32>
  %b = memref.alloc() : memref<8xi32>
  linalg.fill ins(%x : i32) outs(%a : memref<8xi32>)
  linalg.add ins(%a, %a : memref<8xi32>, memref<8xi32>) outs(%b : memref<8xi32>)
  %y = call @promises(%a, %b) : (memref<8xi32>, memref<8xi32>) -> i32
  memref.dealloc %a : memref<8xi32>
  memref.dealloc %b : memref<8xi32>
  return %y : i32
}

func.func private @promises(%a: memref<8xi32>, %b: memref<8xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %p, %q = memref.distinct_objects %a, %b : memref<8xi32>, memref<8xi32>
  %x = memref.load %p[%c0] : memref<8xi32>
  %y = memref.load %q[%c0] : memref<8xi32>
  %sum = arith.addi %x, %y : i32
  return %sum : i32
}

func.func @main() {
  %one = arith.constant 1 : i32
  %y = call @layer(%one) : (i32) -> i32
  vector.print %y : i32
  return
}
