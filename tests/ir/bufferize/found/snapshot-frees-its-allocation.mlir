// A whole allocation that the program is done with is freed through its tensor, with no copy.
// RUN: bufd-opt %s --one-shot-bufferize | FileCheck %s --implicit-check-not=memref.copy

// CHECK: %[[BUFFER:.*]] = memref.alloc
// CHECK: memref.dealloc %[[BUFFER]]
func.func @each_iteration(%x: i32, %zero: index, %one: index, %n: index) {
  scf.for %i = %zero to %n step %one {
    %m = memref.alloc() : memref<4xi32>
    linalg.fill ins(%x : i32) outs(%m : memref<4xi32>)
    %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
    %y = tensor.extract %t[%zero] : tensor<4xi32>
    vector.print %y : i32
    bufferization.dealloc_tensor %t : tensor<4xi32>
  }
  return
}
