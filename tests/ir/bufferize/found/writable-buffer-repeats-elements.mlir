// An update of one element changes no other, even if the two share a place in a writable buffer.
// RUN: differential --file %s
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR <%t
// CHECK: 1 1

func.func private @broadcast(%m: memref<4xi32>, %x: i32, %i: index, %j: index) -> i32 {
  %view = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [0] : memref<4xi32> to memref<4xi32, strided<[0]>>
  %t = bufferization.to_tensor %view restrict writable : memref<4xi32, strided<[0]>> to tensor<4xi32>
  %u = tensor.insert %x into %t[%i] : tensor<4xi32>
  %y = tensor.extract %u[%j] : tensor<4xi32>
  return %y : i32
}

func.func private @window(%m: memref<4xi32>, %x: i32, %i: index, %j: index) -> i32 {
  %view = memref.reinterpret_cast %m to offset: [0], sizes: [3, 2], strides: [1, 1] : memref<4xi32> to memref<3x2xi32, strided<[1, 1]>>
  %t = bufferization.to_tensor %view restrict writable : memref<3x2xi32, strided<[1, 1]>> to tensor<3x2xi32>
  %u = tensor.insert %x into %t[%i, %j] : tensor<3x2xi32>
  %y = tensor.extract %u[%j, %i] : tensor<3x2xi32>
  return %y : i32
}

// IR-LABEL: @transposed
// IR-NEXT: memref.store
func.func private @transposed(%m: memref<3x2xi32, strided<[1, 3]>>, %x: i32, %i: index, %j: index) -> i32 {
  %t = bufferization.to_tensor %m restrict writable : memref<3x2xi32, strided<[1, 3]>> to tensor<3x2xi32>
  %u = tensor.insert %x into %t[%i, %j] : tensor<3x2xi32>
  %y = tensor.extract %u[%j, %i] : tensor<3x2xi32>
  return %y : i32
}

func.func @main() {
  %i = arith.constant 0 : index
  %j = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %m = memref.alloca() : memref<4xi32>
  linalg.fill ins(%one : i32) outs(%m : memref<4xi32>)
  %x = call @broadcast(%m, %two, %i, %j) : (memref<4xi32>, i32, index, index) -> i32
  vector.print %x : i32
  linalg.fill ins(%one : i32) outs(%m : memref<4xi32>)
  %y = call @window(%m, %two, %i, %j) : (memref<4xi32>, i32, index, index) -> i32
  vector.print %y : i32
  return
}
