// A callee keeps a tensor that was made from the buffer of another, and that other is then updated.
// RUN: differential --file %s
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// CHECK: 2 1

func.func private @keep(%t: tensor<4xi32>, %box: memref<memref<4xi32>>) {
  %m = bufferization.to_buffer %t read_only : tensor<4xi32> to memref<4xi32>
  memref.store %m, %box[] : memref<memref<4xi32>>
  return
}

func.func @main() {
  %i = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %box = memref.alloca() : memref<memref<4xi32>>
  %t = tensor.splat %one : tensor<4xi32>
  %m = bufferization.to_buffer %t read_only : tensor<4xi32> to memref<4xi32>
  %again = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
  call @keep(%again, %box) : (tensor<4xi32>, memref<memref<4xi32>>) -> ()
  %u = tensor.insert %two into %t[%i] : tensor<4xi32>
  %x = tensor.extract %u[%i] : tensor<4xi32>
  vector.print %x : i32
  %kept = memref.load %box[] : memref<memref<4xi32>>
  %y = memref.load %kept[%i] : memref<4xi32>
  vector.print %y : i32
  return
}
