// Freeing a tensor frees the buffer that it came from when the program is done with that, so
// nothing leaks even with no deallocation.
// RUN: differential --file %s
// RUN: differential --file %s --passes "one-shot-bufferize{bufferize-function-boundaries}" --no-leaks
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// CHECK: 1 2 3 4

func.func private @consume(%m: memref<4xi32>, %out: memref<4xi32>) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  bufferization.materialize_in_destination %t in writable %out : (tensor<4xi32>, memref<4xi32>) -> ()
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

func.func private @forward(%m: memref<4xi32>, %out: memref<4xi32>) {
  call @consume(%m, %out) : (memref<4xi32>, memref<4xi32>) -> ()
  return
}

func.func private @make() -> memref<4xi32> {
  %m = memref.alloc() : memref<4xi32>
  %k1 = arith.constant 3 : i32
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  return %m : memref<4xi32>
}

func.func private @argument() {
  %m = memref.alloc() : memref<4xi32>
  %out = memref.alloca() : memref<4xi32>
  %k2 = arith.constant 1 : i32
  linalg.fill ins(%k2 : i32) outs(%m : memref<4xi32>)
  call @consume(%m, %out) : (memref<4xi32>, memref<4xi32>) -> ()
  %i3 = arith.constant 0 : index
  %v3 = memref.load %out[%i3] : memref<4xi32>
  vector.print %v3 : i32
  return
}

func.func private @forwarded() {
  %m = memref.alloc() : memref<4xi32>
  %out = memref.alloca() : memref<4xi32>
  %k4 = arith.constant 2 : i32
  linalg.fill ins(%k4 : i32) outs(%m : memref<4xi32>)
  call @forward(%m, %out) : (memref<4xi32>, memref<4xi32>) -> ()
  %i5 = arith.constant 0 : index
  %v5 = memref.load %out[%i5] : memref<4xi32>
  vector.print %v5 : i32
  return
}

func.func private @from_a_callee() {
  %m = call @make() : () -> memref<4xi32>
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %i6 = arith.constant 0 : index
  %v6 = tensor.extract %t[%i6] : tensor<4xi32>
  vector.print %v6 : i32
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

func.func private @through_a_cast() {
  %n = arith.constant 4 : index
  %d = memref.alloc(%n) : memref<?xi32>
  %m = memref.cast %d : memref<?xi32> to memref<4xi32>
  %k7 = arith.constant 4 : i32
  linalg.fill ins(%k7 : i32) outs(%m : memref<4xi32>)
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %i8 = arith.constant 0 : index
  %v8 = tensor.extract %t[%i8] : tensor<4xi32>
  vector.print %v8 : i32
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

func.func @main() {
  call @argument() : () -> ()
  call @forwarded() : () -> ()
  call @from_a_callee() : () -> ()
  call @through_a_cast() : () -> ()
  return
}
