// A tensor outlasts the stack buffer that it was made from, although that was loaded from memory.
// RUN: differential --file %s
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// CHECK: 1 2

memref.global "private" @box : memref<memref<4xi32>> = uninitialized

func.func private @get() -> tensor<4xi32> {
  %box = memref.get_global @box : memref<memref<4xi32>>
  %m = memref.load %box[] : memref<memref<4xi32>>
  %t = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
  return %t : tensor<4xi32>
}

func.func private @through_a_global(%x: i32) -> tensor<4xi32> {
  %stack = memref.alloca() : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%stack : memref<4xi32>)
  %box = memref.get_global @box : memref<memref<4xi32>>
  memref.store %stack, %box[] : memref<memref<4xi32>>
  %t = call @get() : () -> tensor<4xi32>
  return %t : tensor<4xi32>
}

func.func private @out_of_a_scope(%x: i32, %i: index) -> i32 {
  %box = memref.alloca() : memref<memref<4xi32>>
  %kept = memref.alloca_scope -> memref<4xi32> {
    %stack = memref.alloca() : memref<4xi32>
    linalg.fill ins(%x : i32) outs(%stack : memref<4xi32>)
    memref.store %stack, %box[] : memref<memref<4xi32>>
    %m = memref.load %box[] : memref<memref<4xi32>>
    %t = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
    %b = bufferization.to_buffer %t read_only : tensor<4xi32> to memref<4xi32>
    memref.alloca_scope.return %b : memref<4xi32>
  }
  %y = memref.load %kept[%i] : memref<4xi32>
  return %y : i32
}

func.func @main() {
  %i = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %t = call @through_a_global(%one) : (i32) -> tensor<4xi32>
  %x = tensor.extract %t[%i] : tensor<4xi32>
  vector.print %x : i32
  %y = call @out_of_a_scope(%two, %i) : (i32, index) -> i32
  vector.print %y : i32
  return
}
