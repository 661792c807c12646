// A loop hands no tensor to its next iteration in a stack buffer of this one.
// RUN: bufd-opt %s --one-shot-bufferize=allow-return-allocs-from-loops | FileCheck %s

// CHECK: memref.alloca
// CHECK-NEXT: %[[HEAP:.*]] = memref.alloc(
// CHECK: scf.yield %[[HEAP]]
func.func @carried(%x: i32, %zero: index, %one: index, %n: index) {
  %first = tensor.splat %x : tensor<4xi32>
  %last = scf.for %i = %zero to %n step %one iter_args(%before = %first) -> tensor<4xi32> {
    %y = tensor.extract %before[%zero] : tensor<4xi32>
    vector.print %y : i32
    %stack = memref.alloca() : memref<4xi32>
    %t = bufferization.to_tensor %stack restrict writable : memref<4xi32> to tensor<4xi32>
    %filled = linalg.fill ins(%x : i32) outs(%t : tensor<4xi32>) -> tensor<4xi32>
    scf.yield %filled : tensor<4xi32>
  }
  return
}
