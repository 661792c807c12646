// An indirect call frees a buffer through a view and in either arm.
// RUN: differential --file %s
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// RUN: differential --file %s --passes "one-shot-bufferize{bufferize-function-boundaries}" --no-leaks
// CHECK: 1 1

func.func private @consume(%m: memref<?xi32>) {
  %zero = arith.constant 0 : index
  %t = bufferization.to_tensor %m restrict writable : memref<?xi32> to tensor<?xi32>
  %x = tensor.extract %t[%zero] : tensor<?xi32>
  vector.print %x : i32
  bufferization.dealloc_tensor %t : tensor<?xi32>
  return
}

func.func private @either(%p: i1) {
  %one = arith.constant 1 : i32
  %f = func.constant @consume : (memref<?xi32>) -> ()
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%one : i32) outs(%m : memref<4xi32>)
  %view = memref.cast %m : memref<4xi32> to memref<?xi32>
  scf.if %p {
    func.call_indirect %f(%view) : (memref<?xi32>) -> ()
  } else {
    func.call_indirect %f(%view) : (memref<?xi32>) -> ()
  }
  return
}

func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  call @either(%true) : (i1) -> ()
  call @either(%false) : (i1) -> ()
  return
}
