// A buffer or a task that outlasts its iteration still reads a tensor that the loop has handed on
// under another name.
// RUN: differential --file %s
// RUN: bufd-opt %s --allow-unregistered-dialect --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// CHECK: 2 2 2 2 9 1 1 1 5 5 5 5 9 5 5 5 5 5 5 5 9 5 5 5 5 5 5 5 9 5 5 5 9 0 9 1 9 2 9 1
// CHECK-SAME: 1 1 9 5 5 5 9 5 5 5 5 5 5 0 2 2 2 2 9 1 1 1 5 5 5 5 9 5 5 5 5 5 5 5 9 5 5 5 2 2
// CHECK-SAME: 2 2 9 1 1 1 5 5 5 5 9 5 5 5 5 5 5 5 9 5 5 5 2 2 2 2 9 1 1 1 5 5 5 5 9 5 5 5

func.func private @next_iteration() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : index
  %k5 = arith.constant 5 : i32
  %k9 = arith.constant 9 : i32
  %v0 = tensor.empty() : tensor<4xi32>
  %a = linalg.fill ins(%k1 : i32) outs(%v0 : tensor<4xi32>) -> tensor<4xi32>
  %m0 = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k2 : i32) outs(%m0 : memref<4xi32>)
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a, %m = %m0) -> (tensor<4xi32>, memref<4xi32>) {
    %w = tensor.insert %k9 into %x[%c0] : tensor<4xi32>
    %v1 = vector.transfer_read %m[%c0], %k0 : memref<4xi32>, vector<4xi32>
    vector.print %v1 : vector<4xi32>
    %v2 = vector.transfer_read %w[%c0], %k0 : tensor<4xi32>, vector<4xi32>
    vector.print %v2 : vector<4xi32>
    %v3 = tensor.empty() : tensor<4xi32>
    %f = linalg.fill ins(%k5 : i32) outs(%v3 : tensor<4xi32>) -> tensor<4xi32>
    %b = bufferization.to_buffer %f read_only : tensor<4xi32> to memref<4xi32>
    scf.yield %f, %b : tensor<4xi32>, memref<4xi32>
  }
  return
}

func.func private @after_the_loop() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : index
  %k5 = arith.constant 5 : i32
  %k9 = arith.constant 9 : i32
  %v0 = tensor.empty() : tensor<4xi32>
  %a = linalg.fill ins(%k1 : i32) outs(%v0 : tensor<4xi32>) -> tensor<4xi32>
  %m0 = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k2 : i32) outs(%m0 : memref<4xi32>)
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a, %m = %m0) -> (tensor<4xi32>, memref<4xi32>) {
    %v1 = tensor.empty() : tensor<4xi32>
    %f = linalg.fill ins(%k5 : i32) outs(%v1 : tensor<4xi32>) -> tensor<4xi32>
    %b = bufferization.to_buffer %f read_only : tensor<4xi32> to memref<4xi32>
    scf.yield %f, %b : tensor<4xi32>, memref<4xi32>
  }
  %w = tensor.insert %k9 into %r#0[%c0] : tensor<4xi32>
  %v2 = vector.transfer_read %r#1[%c0], %k0 : memref<4xi32>, vector<4xi32>
  vector.print %v2 : vector<4xi32>
  %v3 = vector.transfer_read %w[%c0], %k0 : tensor<4xi32>, vector<4xi32>
  vector.print %v3 : vector<4xi32>
  return
}

func.func private @shifted_slice() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %k9 = arith.constant 9 : i32
  %a = tensor.generate {
  ^bb0(%v0: index):
    %v0x = arith.index_cast %v0 : index to i32
    tensor.yield %v0x : i32
  } : tensor<8xi32>
  %d = tensor.cast %a : tensor<8xi32> to tensor<?xi32>
  %m0 = memref.alloc() : memref<1xi32>
  memref.store %k0, %m0[%c0] : memref<1xi32>
  %m1 = memref.cast %m0 : memref<1xi32> to memref<1xi32, strided<[?], offset: ?>>
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %d, %m = %m1) -> (tensor<?xi32>, memref<1xi32, strided<[?], offset: ?>>) {
    %s = tensor.extract_slice %x[0] [1] [1] : tensor<?xi32> to tensor<1xi32>
    %f = linalg.fill ins(%k9 : i32) outs(%s : tensor<1xi32>) -> tensor<1xi32>
    %v1 = vector.transfer_read %f[%c0], %k0 : tensor<1xi32>, vector<1xi32>
    vector.print %v1 : vector<1xi32>
    %v = memref.load %m[%c0] : memref<1xi32, strided<[?], offset: ?>>
    vector.print %v : i32
    %h = tensor.extract_slice %x[1] [1] [1] : tensor<?xi32> to tensor<1xi32>
    %b = bufferization.to_buffer %h read_only : tensor<1xi32> to memref<1xi32, strided<[?], offset: ?>>
    %n = tensor.dim %x, %c0 : tensor<?xi32>
    %n1 = arith.subi %n, %c1 : index
    %rest = tensor.extract_slice %x[1] [%n1] [1] : tensor<?xi32> to tensor<?xi32>
    scf.yield %rest, %b : tensor<?xi32>, memref<1xi32, strided<[?], offset: ?>>
  }
  return
}

func.func private @task() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : index
  %k5 = arith.constant 5 : i32
  %k9 = arith.constant 9 : i32
  %v0 = tensor.empty() : tensor<4xi32>
  %a = linalg.fill ins(%k1 : i32) outs(%v0 : tensor<4xi32>) -> tensor<4xi32>
  %out = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k0 : i32) outs(%out : memref<4xi32>)
  %t0 = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    "async.yield"() : () -> ()
  }) : () -> !async.token
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a, %t = %t0) -> (tensor<4xi32>, !async.token) {
    %w = tensor.insert %k9 into %x[%c0] : tensor<4xi32>
    "async.await"(%t) : (!async.token) -> ()
    %v1 = vector.transfer_read %w[%c0], %k0 : tensor<4xi32>, vector<4xi32>
    vector.print %v1 : vector<4xi32>
    %v2 = tensor.empty() : tensor<4xi32>
    %f = linalg.fill ins(%k5 : i32) outs(%v2 : tensor<4xi32>) -> tensor<4xi32>
    %t1 = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
      %v = tensor.extract %f[%c0] : tensor<4xi32>
      memref.store %v, %out[%i] : memref<4xi32>
      "async.yield"() : () -> ()
    }) : () -> !async.token
    scf.yield %f, %t1 : tensor<4xi32>, !async.token
  }
  "async.await"(%r#1) : (!async.token) -> ()
  %v3 = vector.transfer_read %out[%c0], %k0 : memref<4xi32>, vector<4xi32>
  vector.print %v3 : vector<4xi32>
  return
}

func.func private @branches() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : index
  %k2 = arith.constant 2 : i32
  %k5 = arith.constant 5 : i32
  %k9 = arith.constant 9 : i32
  %v0 = tensor.empty() : tensor<4xi32>
  %a = linalg.fill ins(%k1 : i32) outs(%v0 : tensor<4xi32>) -> tensor<4xi32>
  %m0 = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k2 : i32) outs(%m0 : memref<4xi32>)
  cf.br ^h(%c0, %a, %m0 : index, tensor<4xi32>, memref<4xi32>)
^h(%i: index, %x: tensor<4xi32>, %m: memref<4xi32>):
  %w = tensor.insert %k9 into %x[%c0] : tensor<4xi32>
  %v1 = vector.transfer_read %m[%c0], %k0 : memref<4xi32>, vector<4xi32>
  vector.print %v1 : vector<4xi32>
  %v2 = vector.transfer_read %w[%c0], %k0 : tensor<4xi32>, vector<4xi32>
  vector.print %v2 : vector<4xi32>
  %v3 = tensor.empty() : tensor<4xi32>
  %f = linalg.fill ins(%k5 : i32) outs(%v3 : tensor<4xi32>) -> tensor<4xi32>
  %b = bufferization.to_buffer %f read_only : tensor<4xi32> to memref<4xi32>
  %c = arith.cmpi ult, %i, %c2 : index
  %j = arith.addi %i, %c1 : index
  cf.cond_br %c, ^h(%j, %f, %b : index, tensor<4xi32>, memref<4xi32>), ^e
^e:
  return
}

func.func private @make() -> (tensor<4xi32>, memref<4xi32>) {
  %k5 = arith.constant 5 : i32
  %v0 = tensor.empty() : tensor<4xi32>
  %f = linalg.fill ins(%k5 : i32) outs(%v0 : tensor<4xi32>) -> tensor<4xi32>
  %b = bufferization.to_buffer %f read_only : tensor<4xi32> to memref<4xi32>
  return %f, %b : tensor<4xi32>, memref<4xi32>
}

func.func private @held_by_callee() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : index
  %k9 = arith.constant 9 : i32
  %v0 = tensor.empty() : tensor<4xi32>
  %a = linalg.fill ins(%k1 : i32) outs(%v0 : tensor<4xi32>) -> tensor<4xi32>
  %m0 = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k2 : i32) outs(%m0 : memref<4xi32>)
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a, %m = %m0) -> (tensor<4xi32>, memref<4xi32>) {
    %w = tensor.insert %k9 into %x[%c0] : tensor<4xi32>
    %v1 = vector.transfer_read %m[%c0], %k0 : memref<4xi32>, vector<4xi32>
    vector.print %v1 : vector<4xi32>
    %v2 = vector.transfer_read %w[%c0], %k0 : tensor<4xi32>, vector<4xi32>
    vector.print %v2 : vector<4xi32>
    %f, %b = func.call @make() : () -> (tensor<4xi32>, memref<4xi32>)
    scf.yield %f, %b : tensor<4xi32>, memref<4xi32>
  }
  return
}

func.func private @inner_loop() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : index
  %k2 = arith.constant 2 : i32
  %k5 = arith.constant 5 : i32
  %k9 = arith.constant 9 : i32
  %v0 = tensor.empty() : tensor<4xi32>
  %a = linalg.fill ins(%k1 : i32) outs(%v0 : tensor<4xi32>) -> tensor<4xi32>
  %m0 = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k2 : i32) outs(%m0 : memref<4xi32>)
  %r:2 = scf.for %i = %c0 to %c2 step %c1 iter_args(%x = %a, %m = %m0) -> (tensor<4xi32>, memref<4xi32>) {
    %w = tensor.insert %k9 into %x[%c0] : tensor<4xi32>
    %v1 = vector.transfer_read %m[%c0], %k0 : memref<4xi32>, vector<4xi32>
    vector.print %v1 : vector<4xi32>
    %v2 = vector.transfer_read %w[%c0], %k0 : tensor<4xi32>, vector<4xi32>
    vector.print %v2 : vector<4xi32>
    %v3 = tensor.empty() : tensor<4xi32>
    %f = linalg.fill ins(%k5 : i32) outs(%v3 : tensor<4xi32>) -> tensor<4xi32>
    %q = scf.for %j = %c0 to %c2 step %c1 iter_args(%n = %m) -> memref<4xi32> {
      %b = bufferization.to_buffer %f read_only : tensor<4xi32> to memref<4xi32>
      scf.yield %b : memref<4xi32>
    }
    scf.yield %f, %q : tensor<4xi32>, memref<4xi32>
  }
  return
}

func.func @main() {
  call @next_iteration() : () -> ()
  call @after_the_loop() : () -> ()
  call @shifted_slice() : () -> ()
  call @task() : () -> ()
  call @branches() : () -> ()
  call @held_by_callee() : () -> ()
  call @inner_loop() : () -> ()
  return
}
