// A callee that frees the tensor of an argument frees a copy if some caller still needs the buffer.
// RUN: differential --file %s
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// CHECK: 1 7 2 3 3 4

func.func private @consume_once(%m: memref<4xi32>, %out: memref<4xi32>) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  bufferization.materialize_in_destination %t in writable %out : (tensor<4xi32>, memref<4xi32>) -> ()
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

func.func private @consume_twice(%m: memref<4xi32>, %out: memref<4xi32>) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  bufferization.materialize_in_destination %t in writable %out : (tensor<4xi32>, memref<4xi32>) -> ()
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

func.func private @consume_often(%m: memref<4xi32>, %out: memref<4xi32>) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  bufferization.materialize_in_destination %t in writable %out : (tensor<4xi32>, memref<4xi32>) -> ()
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

func.func private @consume_stack(%m: memref<4xi32>, %out: memref<4xi32>) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  bufferization.materialize_in_destination %t in writable %out : (tensor<4xi32>, memref<4xi32>) -> ()
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

func.func private @written_afterwards() {
  %m = memref.alloc() : memref<4xi32>
  %out = memref.alloca() : memref<4xi32>
  %k1 = arith.constant 1 : i32
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  call @consume_once(%m, %out) : (memref<4xi32>, memref<4xi32>) -> ()
  %i2 = arith.constant 0 : index
  %v2 = memref.load %out[%i2] : memref<4xi32>
  vector.print %v2 : i32
  %k3 = arith.constant 7 : i32
  linalg.fill ins(%k3 : i32) outs(%m : memref<4xi32>)
  %i4 = arith.constant 0 : index
  %v4 = memref.load %m[%i4] : memref<4xi32>
  vector.print %v4 : i32
  return
}

func.func private @passed_twice() {
  %m = memref.alloc() : memref<4xi32>
  %k5 = arith.constant 2 : i32
  linalg.fill ins(%k5 : i32) outs(%m : memref<4xi32>)
  %i6 = arith.constant 0 : index
  %v6 = memref.load %m[%i6] : memref<4xi32>
  vector.print %v6 : i32
  call @consume_twice(%m, %m) : (memref<4xi32>, memref<4xi32>) -> ()
  return
}

func.func private @in_a_loop() {
  %m = memref.alloc() : memref<4xi32>
  %out = memref.alloca() : memref<4xi32>
  affine.for %i = 0 to 2 {
    %k7 = arith.constant 3 : i32
    linalg.fill ins(%k7 : i32) outs(%m : memref<4xi32>)
    func.call @consume_often(%m, %out) : (memref<4xi32>, memref<4xi32>) -> ()
    %i8 = arith.constant 0 : index
    %v8 = memref.load %out[%i8] : memref<4xi32>
    vector.print %v8 : i32
  }
  return
}

func.func private @on_the_stack() {
  %m = memref.alloca() : memref<4xi32>
  %out = memref.alloca() : memref<4xi32>
  %k9 = arith.constant 4 : i32
  linalg.fill ins(%k9 : i32) outs(%m : memref<4xi32>)
  call @consume_stack(%m, %out) : (memref<4xi32>, memref<4xi32>) -> ()
  %i10 = arith.constant 0 : index
  %v10 = memref.load %out[%i10] : memref<4xi32>
  vector.print %v10 : i32
  return
}

func.func @main() {
  call @written_afterwards() : () -> ()
  call @passed_twice() : () -> ()
  call @in_a_loop() : () -> ()
  call @on_the_stack() : () -> ()
  return
}
