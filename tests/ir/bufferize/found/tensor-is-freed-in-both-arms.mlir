// Each arm frees the one buffer through a tensor, also with described ops in place of these.
// RUN: differential --file %s --twins
// RUN: differential --file %s --passes "one-shot-bufferize{bufferize-function-boundaries}" --no-leaks

func.func private @either(%p: i1) {
  %m = memref.alloc() : memref<4xi32>
  scf.if %p {
    %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
    bufferization.dealloc_tensor %t : tensor<4xi32>
  } else {
    %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
    bufferization.dealloc_tensor %t : tensor<4xi32>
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
