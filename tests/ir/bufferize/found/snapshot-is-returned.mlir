// A returned tensor does not stay in a buffer that ends with the function, or that the function has
// made and returns too, whatever else that buffer may be.
// RUN: differential --file %s
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// CHECK: 1 2 3 4 5

func.func private @from_tensor() -> (memref<4xi32>, tensor<4xi32>) {
  %c = arith.constant dense<1> : tensor<4xi32>
  %m = bufferization.to_buffer %c : tensor<4xi32> to memref<4xi32>
  %t = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
  return %m, %t : memref<4xi32>, tensor<4xi32>
}

func.func private @boxed() -> (memref<4xi32>, tensor<4xi32>) {
  %m = memref.alloc() : memref<4xi32>
  %k1 = arith.constant 2 : i32
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  %box = memref.alloca() : memref<memref<4xi32>>
  memref.store %m, %box[] : memref<memref<4xi32>>
  %t = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
  return %m, %t : memref<4xi32>, tensor<4xi32>
}

func.func private @stack_or(%argument: memref<4xi32>, %own: i1) -> tensor<4xi32> {
  %m = memref.alloca() : memref<4xi32>
  %k2 = arith.constant 3 : i32
  linalg.fill ins(%k2 : i32) outs(%m : memref<4xi32>)
  %either = arith.select %own, %m, %argument : memref<4xi32>
  %t = bufferization.to_tensor %either : memref<4xi32> to tensor<4xi32>
  return %t : tensor<4xi32>
}

func.func private @heap_or(%argument: memref<4xi32>, %own: i1) -> (memref<4xi32>, tensor<4xi32>) {
  %m = memref.alloc() : memref<4xi32>
  %k3 = arith.constant 4 : i32
  linalg.fill ins(%k3 : i32) outs(%m : memref<4xi32>)
  %either = arith.select %own, %m, %argument : memref<4xi32>
  %t = bufferization.to_tensor %either : memref<4xi32> to tensor<4xi32>
  return %m, %t : memref<4xi32>, tensor<4xi32>
}

func.func private @made_from_a_tensor() {
  %m, %t = call @from_tensor() : () -> (memref<4xi32>, tensor<4xi32>)
  %k4 = arith.constant 9 : i32
  linalg.fill ins(%k4 : i32) outs(%m : memref<4xi32>)
  %i5 = arith.constant 0 : index
  %v5 = tensor.extract %t[%i5] : tensor<4xi32>
  vector.print %v5 : i32
  return
}

func.func private @also_in_a_box() {
  %m, %t = call @boxed() : () -> (memref<4xi32>, tensor<4xi32>)
  %k6 = arith.constant 9 : i32
  linalg.fill ins(%k6 : i32) outs(%m : memref<4xi32>)
  %i7 = arith.constant 0 : index
  %v7 = tensor.extract %t[%i7] : tensor<4xi32>
  vector.print %v7 : i32
  return
}

func.func private @stack_or_argument() {
  %true = arith.constant true
  %a = memref.alloca() : memref<4xi32>
  %t = call @stack_or(%a, %true) : (memref<4xi32>, i1) -> tensor<4xi32>
  %i8 = arith.constant 0 : index
  %v8 = tensor.extract %t[%i8] : tensor<4xi32>
  vector.print %v8 : i32
  return
}

func.func private @heap_or_argument() {
  %true = arith.constant true
  %a = memref.alloca() : memref<4xi32>
  %m, %t = call @heap_or(%a, %true) : (memref<4xi32>, i1) -> (memref<4xi32>, tensor<4xi32>)
  %k9 = arith.constant 9 : i32
  linalg.fill ins(%k9 : i32) outs(%m : memref<4xi32>)
  %i10 = arith.constant 0 : index
  %v10 = tensor.extract %t[%i10] : tensor<4xi32>
  vector.print %v10 : i32
  return
}

func.func private @view(%m: memref<4xi32>) -> tensor<4xi32> {
  %t = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
  return %t : tensor<4xi32>
}

func.func private @two_tensors() -> (tensor<4xi32>, tensor<4xi32>) {
  %m = memref.alloc() : memref<4xi32>
  %first = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %second = call @view(%m) : (memref<4xi32>) -> tensor<4xi32>
  return %first, %second : tensor<4xi32>, tensor<4xi32>
}

func.func private @one_of_two_is_freed() {
  %c0 = arith.constant 0 : index
  %k = arith.constant 5 : i32
  %first, %second = call @two_tensors() : () -> (tensor<4xi32>, tensor<4xi32>)
  bufferization.dealloc_tensor %first : tensor<4xi32>
  %t = tensor.insert %k into %second[%c0] : tensor<4xi32>
  %v = tensor.extract %t[%c0] : tensor<4xi32>
  vector.print %v : i32
  return
}

func.func @main() {
  call @made_from_a_tensor() : () -> ()
  call @also_in_a_box() : () -> ()
  call @stack_or_argument() : () -> ()
  call @heap_or_argument() : () -> ()
  call @one_of_two_is_freed() : () -> ()
  return
}
