// RUN: bufd-opt %s --ownership-based-buffer-deallocation=private-function-dynamic-ownership -o %t
// RUN: mlir-opt %t | FileCheck %s --implicit-check-not=memref.copy
// RUN: bufd-opt %t --ownership-based-buffer-deallocation=private-function-dynamic-ownership | cmp - %t
!m = memref<4xf32>

// CHECK-LABEL: func private @pick(%arg0: i1, %arg1: memref<4xf32>) -> (memref<4xf32>, i1)
// CHECK: bufferization.dealloc (%alloc : memref<4xf32>) if (%true) retain (%0 : memref<4xf32>)
func.func private @pick(%c: i1, %m: !m) -> !m {
  %a = memref.alloc() : !m
  %r = arith.select %c, %a, %m : !m
  return %r : !m
}

// CHECK-LABEL: func @caller
// CHECK:      %[[R:.*]]:2 = call @pick
// CHECK-NEXT: memref.load
// CHECK-NEXT: memref.dealloc %alloc
// CHECK-NEXT: scf.if %[[R]]#1 {
// CHECK-NEXT:   memref.dealloc %[[R]]#0
func.func @caller(%c: i1, %i: index) -> f32 {
  %m = memref.alloc() : !m
  %r = call @pick(%c, %m) : (i1, !m) -> !m
  %v = memref.load %r[%i] : !m
  return %v : f32
}
