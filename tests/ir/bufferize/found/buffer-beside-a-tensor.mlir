// A callee returns one half of a tensor as a buffer and the other as a tensor. Freeing a tensor that
// is made from the buffer must leave the other half.
// RUN: differential --file %s
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// CHECK: 1 1 2 2

func.func private @halves(%x: i32) -> (memref<4xi32>, tensor<4xi32>) {
  %whole = tensor.splat %x : tensor<8xi32>
  %a = tensor.extract_slice %whole[0] [4] [1] : tensor<8xi32> to tensor<4xi32>
  %b = tensor.extract_slice %whole[4] [4] [1] : tensor<8xi32> to tensor<4xi32>
  %m = bufferization.to_buffer %a : tensor<4xi32> to memref<4xi32>
  return %m, %b : memref<4xi32>, tensor<4xi32>
}

func.func private @print(%t: tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %x = tensor.extract %t[%c0] : tensor<4xi32>
  vector.print %x : i32
  return
}

func.func private @freed_here() {
  %x = arith.constant 1 : i32
  %m, %t = call @halves(%x) : (i32) -> (memref<4xi32>, tensor<4xi32>)
  %s = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  call @print(%s) : (tensor<4xi32>) -> ()
  bufferization.dealloc_tensor %s : tensor<4xi32>
  call @print(%t) : (tensor<4xi32>) -> ()
  return
}

func.func private @as_tensors() -> (tensor<4xi32>, tensor<4xi32>) {
  %x = arith.constant 2 : i32
  %m, %t = call @halves(%x) : (i32) -> (memref<4xi32>, tensor<4xi32>)
  %s = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  return %s, %t : tensor<4xi32>, tensor<4xi32>
}

func.func @main() {
  call @freed_here() : () -> ()
  %s, %t = call @as_tensors() : () -> (tensor<4xi32>, tensor<4xi32>)
  call @print(%s) : (tensor<4xi32>) -> ()
  bufferization.dealloc_tensor %s : tensor<4xi32>
  call @print(%t) : (tensor<4xi32>) -> ()
  return
}
