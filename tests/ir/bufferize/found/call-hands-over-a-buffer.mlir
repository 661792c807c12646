// A callee gives a buffer as a writable tensor, so updating that must not change a tensor that was
// made from the buffer before.
// RUN: differential --file %s
// RUN: bufd-opt %s --allow-unregistered-dialect --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// CHECK: 1 1 1 1 9 1 1 1 1 1 1 1 9 1 1 1 4 4 4 4 9 4 4 4 1 1 1 1 9 9 9 9

func.func private @v(%m: memref<4xi32>) -> tensor<4xi32> {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  return %t : tensor<4xi32>
}

func.func private @argument() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %k9 = arith.constant 9 : i32
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  %old = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
  %t = call @v(%m) : (memref<4xi32>) -> tensor<4xi32>
  %u = tensor.insert %k9 into %t[%c0] : tensor<4xi32>
  %v0 = vector.transfer_read %old[%c0], %k0 : tensor<4xi32>, vector<4xi32>
  vector.print %v0 : vector<4xi32>
  %v1 = vector.transfer_read %u[%c0], %k0 : tensor<4xi32>, vector<4xi32>
  vector.print %v1 : vector<4xi32>
  return
}

func.func private @both(%m: memref<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %old = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
  %t = call @v(%m) : (memref<4xi32>) -> tensor<4xi32>
  return %old, %t : tensor<4xi32>, tensor<4xi32>
}

func.func private @two_calls() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %k9 = arith.constant 9 : i32
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  %r:2 = call @both(%m) : (memref<4xi32>) -> (tensor<4xi32>, tensor<4xi32>)
  %u = tensor.insert %k9 into %r#1[%c0] : tensor<4xi32>
  %v0 = vector.transfer_read %r#0[%c0], %k0 : tensor<4xi32>, vector<4xi32>
  vector.print %v0 : vector<4xi32>
  %v1 = vector.transfer_read %u[%c0], %k0 : tensor<4xi32>, vector<4xi32>
  vector.print %v1 : vector<4xi32>
  return
}

memref.global "private" @mg : memref<4xi32> = dense<4>
func.func private @rd() -> tensor<4xi32> {
  %m = memref.get_global @mg : memref<4xi32>
  %t = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
  return %t : tensor<4xi32>
}

func.func private @wr() -> tensor<4xi32> {
  %m = memref.get_global @mg : memref<4xi32>
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  return %t : tensor<4xi32>
}

func.func private @global() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k9 = arith.constant 9 : i32
  %old = call @rd() : () -> tensor<4xi32>
  %t = call @wr() : () -> tensor<4xi32>
  %u = tensor.insert %k9 into %t[%c0] : tensor<4xi32>
  %v0 = vector.transfer_read %old[%c0], %k0 : tensor<4xi32>, vector<4xi32>
  vector.print %v0 : vector<4xi32>
  %v1 = vector.transfer_read %u[%c0], %k0 : tensor<4xi32>, vector<4xi32>
  vector.print %v1 : vector<4xi32>
  return
}

func.func private @as_buffer() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %k9 = arith.constant 9 : i32
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  %old = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
  %t = call @v(%m) : (memref<4xi32>) -> tensor<4xi32>
  %b = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
  linalg.fill ins(%k9 : i32) outs(%b : memref<4xi32>)
  %v0 = vector.transfer_read %old[%c0], %k0 : tensor<4xi32>, vector<4xi32>
  vector.print %v0 : vector<4xi32>
  %v1 = vector.transfer_read %b[%c0], %k0 : memref<4xi32>, vector<4xi32>
  vector.print %v1 : vector<4xi32>
  return
}

func.func @main() {
  call @argument() : () -> ()
  call @two_calls() : () -> ()
  call @global() : () -> ()
  call @as_buffer() : () -> ()
  return
}
