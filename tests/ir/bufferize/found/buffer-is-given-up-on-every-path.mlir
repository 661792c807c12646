// Freeing a tensor frees its buffer in any arm, at the end of a recursion and through an indirect
// call, unless some caller still needs that buffer.
// RUN: differential --file %s
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// RUN: differential --file %s --passes "one-shot-bufferize{bufferize-function-boundaries}" --no-leaks
// CHECK: 1 2 3 4 5

func.func private @recursive(%m: memref<4xi32>, %n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %done = arith.cmpi eq, %n, %zero : index
  scf.if %done {
    %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
    %x = tensor.extract %t[%zero] : tensor<4xi32>
    vector.print %x : i32
    bufferization.dealloc_tensor %t : tensor<4xi32>
  } else {
    %less = arith.subi %n, %one : index
    func.call @recursive(%m, %less) : (memref<4xi32>, index) -> ()
  }
  return
}

func.func private @writes_afterwards(%m: memref<4xi32>, %n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %done = arith.cmpi eq, %n, %zero : index
  scf.if %done {
    %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
    %x = tensor.extract %t[%zero] : tensor<4xi32>
    vector.print %x : i32
    bufferization.dealloc_tensor %t : tensor<4xi32>
  } else {
    %less = arith.subi %n, %one : index
    func.call @writes_afterwards(%m, %less) : (memref<4xi32>, index) -> ()
    %five = arith.constant 5 : i32
    memref.store %five, %m[%zero] : memref<4xi32>
  }
  return
}

func.func private @consume(%m: memref<4xi32>) {
  %zero = arith.constant 0 : index
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %x = tensor.extract %t[%zero] : tensor<4xi32>
  vector.print %x : i32
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

func.func private @apply(%f: (memref<4xi32>) -> (), %m: memref<4xi32>) {
  call_indirect %f(%m) : (memref<4xi32>) -> ()
  return
}

func.func private @also_given_a_stack(%m: memref<4xi32>, %zero: index, %unused: i1) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %x = tensor.extract %t[%zero] : tensor<4xi32>
  vector.print %x : i32
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

func.func private @make(%x: i32) -> memref<4xi32> {
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<4xi32>)
  return %m : memref<4xi32>
}

func.func @main() {
  %zero = arith.constant 0 : index
  %n = arith.constant 2 : index
  %true = arith.constant true
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %k3 = arith.constant 3 : i32
  %k4 = arith.constant 4 : i32
  %a = call @make(%k1) : (i32) -> memref<4xi32>
  call @recursive(%a, %n) : (memref<4xi32>, index) -> ()

  %b = call @make(%k2) : (i32) -> memref<4xi32>
  %f = func.constant @consume : (memref<4xi32>) -> ()
  call @apply(%f, %b) : ((memref<4xi32>) -> (), memref<4xi32>) -> ()

  %stack = memref.alloca() : memref<4xi32>
  linalg.fill ins(%k3 : i32) outs(%stack : memref<4xi32>)
  %g = func.constant @also_given_a_stack : (memref<4xi32>, index, i1) -> ()
  call_indirect %g(%stack, %zero, %true) : (memref<4xi32>, index, i1) -> ()

  %c = call @make(%k4) : (i32) -> memref<4xi32>
  call @writes_afterwards(%c, %n) : (memref<4xi32>, index) -> ()
  %y = memref.load %c[%zero] : memref<4xi32>
  vector.print %y : i32
  memref.dealloc %c : memref<4xi32>
  return
}
