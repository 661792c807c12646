// Once a lock is given up, another thread may change what a tensor was loaded from, also by a write
// that stands earlier in the text.
// RUN: differential --file %s
// RUN: bufd-opt %s --allow-unregistered-dialect --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// CHECK: 7 7 0 0 0 9 9 9 0 7 7 0 0 7 7 0 0

ml_program.global private mutable @g(dense<[10, 11, 12, 13]> : tensor<4xi32>) : tensor<4xi32>
func.func private @global() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : index
  %k7 = arith.constant 7 : i32
  %out = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k0 : i32) outs(%out : memref<4xi32>)
  %l = memref.alloca() : memref<i32>
  memref.store %k0, %l[] : memref<i32>
  %v0 = tensor.empty() : tensor<4xi32>
  %n = linalg.fill ins(%k7 : i32) outs(%v0 : tensor<4xi32>) -> tensor<4xi32>
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    scf.while : () -> () {
      %v1 = memref.atomic_rmw assign %k1, %l[] : (i32, memref<i32>) -> i32
      %v1b = arith.cmpi ne, %v1, %k0 : i32
      scf.condition(%v1b)
    } do {
      scf.yield
    }
    ml_program.global_store @g = %n : tensor<4xi32>
    %t = ml_program.global_load @g : tensor<4xi32>
    %v2 = memref.atomic_rmw assign %k0, %l[] : (i32, memref<i32>) -> i32
    %v = tensor.extract %t[%c0] : tensor<4xi32>
    memref.store %v, %out[%i] : memref<4xi32>
    scf.reduce
  }
  %v3 = vector.transfer_read %out[%c0], %k0 : memref<4xi32>, vector<4xi32>
  vector.print %v3 : vector<4xi32>
  return
}

func.func private @get(%l: memref<i32>) -> i32 {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  scf.while : () -> () {
    %v0 = memref.atomic_rmw assign %k1, %l[] : (i32, memref<i32>) -> i32
    %v0b = arith.cmpi ne, %v0, %k0 : i32
    scf.condition(%v0b)
  } do {
    scf.yield
  }
  %t = ml_program.global_load @g : tensor<4xi32>
  %a = tensor.extract %t[%c0] : tensor<4xi32>
  %v1 = memref.atomic_rmw assign %k0, %l[] : (i32, memref<i32>) -> i32
  scf.while : () -> () {
    %v2 = memref.atomic_rmw assign %k1, %l[] : (i32, memref<i32>) -> i32
    %v2b = arith.cmpi ne, %v2, %k0 : i32
    scf.condition(%v2b)
  } do {
    scf.yield
  }
  %b = tensor.extract %t[%c0] : tensor<4xi32>
  %v3 = memref.atomic_rmw assign %k0, %l[] : (i32, memref<i32>) -> i32
  %c = tensor.extract %t[%c0] : tensor<4xi32>
  %v = arith.subi %a, %c : i32
  return %v : i32
}

func.func private @global_in_callee() {
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %l = memref.alloca() : memref<i32>
  memref.store %k0, %l[] : memref<i32>
  %tok = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %v0 = tensor.empty() : tensor<4xi32>
    %n = linalg.fill ins(%k7 : i32) outs(%v0 : tensor<4xi32>) -> tensor<4xi32>
    scf.while : () -> () {
      %v1 = memref.atomic_rmw assign %k1, %l[] : (i32, memref<i32>) -> i32
      %v1b = arith.cmpi ne, %v1, %k0 : i32
      scf.condition(%v1b)
    } do {
      scf.yield
    }
    ml_program.global_store @g = %n : tensor<4xi32>
    %v2 = memref.atomic_rmw assign %k0, %l[] : (i32, memref<i32>) -> i32
    "async.yield"() : () -> ()
  }) : () -> !async.token
  %v = call @get(%l) : (memref<i32>) -> i32
  "async.await"(%tok) : (!async.token) -> ()
  vector.print %v : i32
  return
}

func.func private @lock(%l: memref<i32>) {
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  scf.while : () -> () {
    %v0 = memref.atomic_rmw assign %k1, %l[] : (i32, memref<i32>) -> i32
    %v0b = arith.cmpi ne, %v0, %k0 : i32
    scf.condition(%v0b)
  } do {
    scf.yield
  }
  return
}

func.func private @unlock(%l: memref<i32>) {
  %k0 = arith.constant 0 : i32
  %v0 = memref.atomic_rmw assign %k0, %l[] : (i32, memref<i32>) -> i32
  return
}

func.func private @updated_global() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k9 = arith.constant 9 : i32
  %out = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k0 : i32) outs(%out : memref<4xi32>)
  %l = memref.alloca() : memref<i32>
  memref.store %k0, %l[] : memref<i32>
  scf.forall (%i) in (3) {
    func.call @lock(%l) : (memref<i32>) -> ()
    %t = ml_program.global_load @g : tensor<4xi32>
    %u = tensor.insert %k9 into %t[%c0] : tensor<4xi32>
    ml_program.global_store @g = %u : tensor<4xi32>
    func.call @unlock(%l) : (memref<i32>) -> ()
    %v = tensor.extract %u[%c0] : tensor<4xi32>
    memref.store %v, %out[%i] : memref<4xi32>
  }
  %v0 = vector.transfer_read %out[%c0], %k0 : memref<4xi32>, vector<4xi32>
  vector.print %v0 : vector<4xi32>
  return
}

func.func private @buffer() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : index
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  %out = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k0 : i32) outs(%out : memref<4xi32>)
  %l = memref.alloca() : memref<i32>
  memref.store %k0, %l[] : memref<i32>
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    scf.while : () -> () {
      %v0 = memref.atomic_rmw assign %k1, %l[] : (i32, memref<i32>) -> i32
      %v0b = arith.cmpi ne, %v0, %k0 : i32
      scf.condition(%v0b)
    } do {
      scf.yield
    }
    linalg.fill ins(%k7 : i32) outs(%m : memref<4xi32>)
    %t = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
    %v1 = memref.atomic_rmw assign %k0, %l[] : (i32, memref<i32>) -> i32
    %v = tensor.extract %t[%c0] : tensor<4xi32>
    memref.store %v, %out[%i] : memref<4xi32>
    scf.reduce
  }
  %v2 = vector.transfer_read %out[%c0], %k0 : memref<4xi32>, vector<4xi32>
  vector.print %v2 : vector<4xi32>
  return
}

func.func private @round_trip() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  %out = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k0 : i32) outs(%out : memref<4xi32>)
  %l = memref.alloca() : memref<i32>
  memref.store %k0, %l[] : memref<i32>
  scf.forall (%i) in (2) {
    scf.while : () -> () {
      %v0 = memref.atomic_rmw assign %k1, %l[] : (i32, memref<i32>) -> i32
      %v0b = arith.cmpi ne, %v0, %k0 : i32
      scf.condition(%v0b)
    } do {
      scf.yield
    }
    linalg.fill ins(%k7 : i32) outs(%m : memref<4xi32>)
    %t = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
    %b = bufferization.to_buffer %t read_only : tensor<4xi32> to memref<4xi32>
    %v1 = memref.atomic_rmw assign %k0, %l[] : (i32, memref<i32>) -> i32
    %v = memref.load %b[%c0] : memref<4xi32>
    memref.store %v, %out[%i] : memref<4xi32>
  }
  %v2 = vector.transfer_read %out[%c0], %k0 : memref<4xi32>, vector<4xi32>
  vector.print %v2 : vector<4xi32>
  return
}

func.func @main() {
  call @global() : () -> ()
  call @global_in_callee() : () -> ()
  call @updated_global() : () -> ()
  call @buffer() : () -> ()
  call @round_trip() : () -> ()
  return
}
