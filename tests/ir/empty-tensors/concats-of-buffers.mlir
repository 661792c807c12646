// An empty tensor would have no memory space to infer, so these concats stay.
// RUN: bufd-opt %s --eliminate-empty-tensors --one-shot-bufferize=must-infer-memory-space | FileCheck %s
// CHECK: memref.alloc() {{.*}} : memref<6xi32>

func.func @f(%m: memref<2xi32>, %i: index) -> i32 {
  %a = bufferization.to_tensor %m : memref<2xi32> to tensor<2xi32>
  %b = tensor.concat dim(0) %a, %a : (tensor<2xi32>, tensor<2xi32>) -> tensor<4xi32>
  %c = tensor.concat dim(0) %b, %a : (tensor<4xi32>, tensor<2xi32>) -> tensor<6xi32>
  %v = tensor.extract %c[%i] : tensor<6xi32>
  return %v : i32
}
