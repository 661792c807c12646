// RUN: bufd-opt %s --verify-each --canonicalize | FileCheck %s

// CHECK-LABEL: func @static_sizes(
// CHECK:         %[[M:.*]] = memref.alloc(%arg0) : memref<4x?xf32>
// CHECK-NEXT:    linalg.fill {{.*}} outs(%[[M]] : memref<4x?xf32>)
// CHECK-NEXT:    %[[V:.*]] = memref.subview %[[M]][1, 0] [1, 4] [1, 1] : memref<4x?xf32> to memref<4xf32,
// CHECK-NEXT:    memref.copy %[[V]], %arg2
// CHECK-NEXT:    return %c4, %arg0
func.func @static_sizes(%n: index, %x: f32, %out: memref<?xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = memref.alloc(%c4, %n) : memref<?x?xf32>
  linalg.fill ins(%x : f32) outs(%m : memref<?x?xf32>)
  %v = memref.subview %m[%c1, 0] [1, %c4] [1, 1] : memref<?x?xf32> to memref<?xf32, strided<[1], offset: ?>>
  memref.copy %v, %out : memref<?xf32, strided<[1], offset: ?>> to memref<?xf32>
  %0 = memref.dim %m, %c0 : memref<?x?xf32>
  %1 = memref.dim %m, %c1 : memref<?x?xf32>
  return %0, %1 : index, index
}

// What would not be valid with static types keeps them dynamic.
// CHECK-LABEL: func @misfits(
// CHECK:         memref.copy %cast, %cast_0
// CHECK:         tensor.extract_slice %arg2[%c9]
func.func @misfits(%a: memref<4xf32>, %b: memref<8xf32>, %t: tensor<4xf32>) -> tensor<1xf32> {
  %c9 = arith.constant 9 : index
  %0 = memref.cast %a : memref<4xf32> to memref<?xf32>
  %1 = memref.cast %b : memref<8xf32> to memref<?xf32>
  memref.copy %0, %1 : memref<?xf32> to memref<?xf32>
  %2 = tensor.extract_slice %t[%c9] [1] [1] : tensor<4xf32> to tensor<1xf32>
  return %2 : tensor<1xf32>
}

// CHECK-LABEL: func @useless(
// CHECK-NEXT:    return
func.func @useless(%m: memref<8xf32>, %i: index, %x: f32) {
  %0 = memref.subview %m[%i] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: ?>>
  %1 = memref.subview %m[%i] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: ?>>
  memref.copy %0, %1 : memref<2xf32, strided<[1], offset: ?>> to memref<2xf32, strided<[1], offset: ?>>
  %unread = memref.alloc() : memref<8xf32>
  memref.copy %m, %unread : memref<8xf32> to memref<8xf32>
  %part = memref.subview %unread[0] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1]>>
  memref.store %x, %part[%i] : memref<2xf32, strided<[1]>>
  memref.dealloc %unread : memref<8xf32>
  return
}

// CHECK-LABEL: func @tensors(
// CHECK-NEXT:    %[[F:.*]] = linalg.fill {{.*}} outs(%arg0 : tensor<4x?xf32>)
// CHECK-NEXT:    %[[D:.*]] = tensor.dim %arg0, %arg2
// CHECK-NEXT:    return %[[F]], %[[D]]
func.func @tensors(%t: tensor<4x?xf32>, %x: f32, %i: index) -> (tensor<4x?xf32>, index) {
  %0 = tensor.cast %t : tensor<4x?xf32> to tensor<?x?xf32>
  %1 = linalg.fill ins(%x : f32) outs(%0 : tensor<?x?xf32>) -> tensor<?x?xf32>
  %2 = tensor.extract_slice %1[%i, 0] [1, 1] [1, 1] : tensor<?x?xf32> to tensor<f32>
  %3 = tensor.insert_slice %2 into %1[%i, 0] [1, 1] [1, 1] : tensor<f32> into tensor<?x?xf32>
  %4 = tensor.cast %3 : tensor<?x?xf32> to tensor<4x?xf32>
  %5 = tensor.dim %3, %i : tensor<?x?xf32>
  return %4, %5 : tensor<4x?xf32>, index
}

// CHECK-LABEL: func @pairs(
// CHECK:         %[[OLD:.*]] = bufferization.to_tensor %arg1
// CHECK:         %[[COPY:.*]] = bufferization.to_buffer %[[OLD]]
// CHECK:         return %arg0, %[[COPY]]
func.func @pairs(%t: tensor<f32>, %m: memref<f32>, %x: f32) -> (tensor<f32>, memref<f32>) {
  %0 = bufferization.to_buffer %t : tensor<f32> to memref<f32>
  %1 = bufferization.to_tensor %0 : memref<f32> to tensor<f32>
  %2 = bufferization.to_tensor %m : memref<f32> to tensor<f32>
  memref.store %x, %m[] : memref<f32>
  %3 = bufferization.to_buffer %2 : tensor<f32> to memref<f32>
  return %1, %3 : tensor<f32>, memref<f32>
}
