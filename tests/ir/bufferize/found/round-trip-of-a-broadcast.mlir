// The second buffer has an element for each of the tensor's, so it is not the first.
// RUN: differential --file %s --passes canonicalize,one-shot-bufferize | grep '0 failed, 0 refused; 1 numbers'

!any = memref<4xi32, strided<[?], offset: ?>>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %m = memref.alloca() : memref<i32>
  memref.store %one, %m[] : memref<i32>
  %all = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [0] : memref<i32> to memref<4xi32, strided<[0]>>
  %t = bufferization.to_tensor %all restrict writable : memref<4xi32, strided<[0]>> to tensor<4xi32>
  %w = bufferization.to_buffer %t : tensor<4xi32> to !any
  memref.store %two, %w[%c0] : !any
  %x = memref.load %w[%c1] : !any
  vector.print %x : i32
  return
}
