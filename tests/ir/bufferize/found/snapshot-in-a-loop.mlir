// A tensor from a buffer is in use while a loop overwrites it or copies back into it, and while a
// buffer or a task that was made from it lasts into the next iteration.
// RUN: differential --file %s
// RUN: bufd-opt %s --allow-unregistered-dialect --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// CHECK: 1 1 1 1 5 5 5 5 7 7 7 7 5 5 5 5 5 5 5 5 7 7 7 7 5 5 5 5 5 5 5 5 7 7 7 7 1 0 0 0
// CHECK-SAME: 0 0 0 0 0 1 1 1 1 0 1 2 0

func.func private @copied_back() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : index
  %k5 = arith.constant 5 : i32
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%x = %t) -> tensor<4xi32> {
    %v0 = vector.transfer_read %x[%c0], %k0 : tensor<4xi32>, vector<4xi32>
    vector.print %v0 : vector<4xi32>
    linalg.fill ins(%k7 : i32) outs(%m : memref<4xi32>)
    %v1 = tensor.empty() : tensor<4xi32>
    %f = linalg.fill ins(%k5 : i32) outs(%v1 : tensor<4xi32>) -> tensor<4xi32>
    scf.yield %f : tensor<4xi32>
  }
  %v2 = vector.transfer_read %m[%c0], %k0 : memref<4xi32>, vector<4xi32>
  vector.print %v2 : vector<4xi32>
  return
}

func.func private @overwritten() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : index
  %k5 = arith.constant 5 : i32
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%x = %t) -> tensor<4xi32> {
    %f = linalg.fill ins(%k5 : i32) outs(%x : tensor<4xi32>) -> tensor<4xi32>
    %v0 = vector.transfer_read %f[%c0], %k0 : tensor<4xi32>, vector<4xi32>
    vector.print %v0 : vector<4xi32>
    %c = arith.cmpi ne, %i, %c0 : index
    scf.if %c {
      %v1 = vector.transfer_read %m[%c0], %k0 : memref<4xi32>, vector<4xi32>
      vector.print %v1 : vector<4xi32>
    }
    linalg.fill ins(%k7 : i32) outs(%m : memref<4xi32>)
    scf.yield %f : tensor<4xi32>
  }
  return
}

func.func private @overwritten_in_branches() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %k5 = arith.constant 5 : i32
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  cf.br ^h(%c0, %t : index, tensor<4xi32>)
^h(%i: index, %x: tensor<4xi32>):
  %f = linalg.fill ins(%k5 : i32) outs(%x : tensor<4xi32>) -> tensor<4xi32>
  %v0 = vector.transfer_read %f[%c0], %k0 : tensor<4xi32>, vector<4xi32>
  vector.print %v0 : vector<4xi32>
  %c = arith.cmpi ult, %i, %c1 : index
  %j = arith.addi %i, %c1 : index
  cf.cond_br %c, ^b, ^e
^b:
  linalg.fill ins(%k7 : i32) outs(%m : memref<4xi32>)
  cf.br ^h(%j, %f : index, tensor<4xi32>)
^e:
  %v1 = vector.transfer_read %m[%c0], %k0 : memref<4xi32>, vector<4xi32>
  vector.print %v1 : vector<4xi32>
  return
}

func.func private @copied_back_after_free() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : index
  %k5 = arith.constant 5 : i32
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  memref.dealloc %m : memref<4xi32>
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%x = %t) -> tensor<4xi32> {
    %v0 = tensor.empty() : tensor<4xi32>
    %f = linalg.fill ins(%k5 : i32) outs(%v0 : tensor<4xi32>) -> tensor<4xi32>
    scf.yield %f : tensor<4xi32>
  }
  vector.print %k1 : i32
  return
}

func.func private @buffer_is_carried() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : index
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  %z = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k0 : i32) outs(%z : memref<4xi32>)
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %z) -> memref<4xi32> {
    %k = arith.index_cast %i : index to i32
    linalg.fill ins(%k : i32) outs(%m : memref<4xi32>)
    %v0 = vector.transfer_read %x[%c0], %k0 : memref<4xi32>, vector<4xi32>
    vector.print %v0 : vector<4xi32>
    %t = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
    %b = bufferization.to_buffer %t read_only : tensor<4xi32> to memref<4xi32>
    scf.yield %b : memref<4xi32>
  }
  return
}

func.func private @task_is_carried() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : index
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  %out = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k0 : i32) outs(%out : memref<4xi32>)
  %t0 = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    "async.yield"() : () -> ()
  }) : () -> !async.token
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %t0) -> (!async.token) {
    %k = arith.index_cast %i : index to i32
    linalg.fill ins(%k : i32) outs(%m : memref<4xi32>)
    "async.await"(%t) : (!async.token) -> ()
    %f = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
    %t1 = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
      %v = tensor.extract %f[%c0] : tensor<4xi32>
      memref.store %v, %out[%i] : memref<4xi32>
      "async.yield"() : () -> ()
    }) : () -> !async.token
    scf.yield %t1 : !async.token
  }
  "async.await"(%r) : (!async.token) -> ()
  %v0 = vector.transfer_read %out[%c0], %k0 : memref<4xi32>, vector<4xi32>
  vector.print %v0 : vector<4xi32>
  return
}

func.func @main() {
  call @copied_back() : () -> ()
  call @overwritten() : () -> ()
  call @overwritten_in_branches() : () -> ()
  call @copied_back_after_free() : () -> ()
  call @buffer_is_carried() : () -> ()
  call @task_is_carried() : () -> ()
  return
}
