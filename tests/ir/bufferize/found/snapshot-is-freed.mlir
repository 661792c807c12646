// Freeing a tensor leaves the program the buffer that the tensor came from, unless that is a whole
// allocation which the program is done with.
// RUN: differential --file %s
// RUN: bufd-opt %s --allow-unregistered-dialect --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// CHECK: 1 1 1 1 7 7 7 7 1 1 1 1 4 4 4 4 1 1 1 1 1 1 1 1 1 1 1 1 1 2 2 2 2 1 1 1 1 2 2 2
// CHECK-SAME: 2 1 1 1 1 1 1 1 1 2 2 2 2

func.func private @written_again() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %v0 = vector.transfer_read %t[%c0], %k0 : tensor<4xi32>, vector<4xi32>
  vector.print %v0 : vector<4xi32>
  linalg.fill ins(%k7 : i32) outs(%m : memref<4xi32>)
  bufferization.dealloc_tensor %t : tensor<4xi32>
  %v1 = vector.transfer_read %m[%c0], %k0 : memref<4xi32>, vector<4xi32>
  vector.print %v1 : vector<4xi32>
  return
}

func.func private @on_the_stack() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %m = memref.alloca() : memref<4xi32>
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %v0 = vector.transfer_read %t[%c0], %k0 : tensor<4xi32>, vector<4xi32>
  vector.print %v0 : vector<4xi32>
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

memref.global "private" @mg : memref<4xi32> = dense<4>
func.func private @eat(%t: tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %v0 = vector.transfer_read %t[%c0], %k0 : tensor<4xi32>, vector<4xi32>
  vector.print %v0 : vector<4xi32>
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

func.func private @global_in_callee() {
  %m = memref.get_global @mg : memref<4xi32>
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  call @eat(%t) : (tensor<4xi32>) -> ()
  return
}

func.func private @each_iteration() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : index
  %m = memref.alloc() : memref<4xi32>
  scf.for %i = %c0 to %c2 step %c1 {
    linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
    %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
    %v0 = vector.transfer_read %t[%c0], %k0 : tensor<4xi32>, vector<4xi32>
    vector.print %v0 : vector<4xi32>
    bufferization.dealloc_tensor %t : tensor<4xi32>
  }
  return
}

func.func private @part() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %c6 = arith.constant 6 : index
  %m = memref.alloc() : memref<8xi32>
  linalg.fill ins(%k1 : i32) outs(%m : memref<8xi32>)
  %v = memref.subview %m[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1]>>
  %t = bufferization.to_tensor %v restrict writable : memref<4xi32, strided<[1]>> to tensor<4xi32>
  %v0 = vector.transfer_read %t[%c0], %k0 : tensor<4xi32>, vector<4xi32>
  vector.print %v0 : vector<4xi32>
  bufferization.dealloc_tensor %t : tensor<4xi32>
  %x = memref.load %m[%c6] : memref<8xi32>
  vector.print %x : i32
  return
}

func.func private @carried() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : index
  %k2 = arith.constant 2 : i32
  %m0 = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k1 : i32) outs(%m0 : memref<4xi32>)
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%x = %m0) -> memref<4xi32> {
    linalg.fill ins(%k2 : i32) outs(%x : memref<4xi32>)
    %v0 = vector.transfer_read %x[%c0], %k0 : memref<4xi32>, vector<4xi32>
    vector.print %v0 : vector<4xi32>
    %m = memref.alloc() : memref<4xi32>
    linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
    %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
    %v1 = vector.transfer_read %t[%c0], %k0 : tensor<4xi32>, vector<4xi32>
    vector.print %v1 : vector<4xi32>
    bufferization.dealloc_tensor %t : tensor<4xi32>
    scf.yield %m : memref<4xi32>
  }
  return
}

func.func private @f() -> memref<4xi32> {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k1 = arith.constant 1 : i32
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%k1 : i32) outs(%m : memref<4xi32>)
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %v0 = vector.transfer_read %t[%c0], %k0 : tensor<4xi32>, vector<4xi32>
  vector.print %v0 : vector<4xi32>
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return %m : memref<4xi32>
}

func.func private @returned() {
  %c0 = arith.constant 0 : index
  %k0 = arith.constant 0 : i32
  %k2 = arith.constant 2 : i32
  %m = call @f() : () -> memref<4xi32>
  linalg.fill ins(%k2 : i32) outs(%m : memref<4xi32>)
  %v0 = vector.transfer_read %m[%c0], %k0 : memref<4xi32>, vector<4xi32>
  vector.print %v0 : vector<4xi32>
  return
}

func.func @main() {
  call @written_again() : () -> ()
  call @on_the_stack() : () -> ()
  call @global_in_callee() : () -> ()
  call @each_iteration() : () -> ()
  call @part() : () -> ()
  call @carried() : () -> ()
  call @returned() : () -> ()
  return
}
