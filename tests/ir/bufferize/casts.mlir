// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s

func.func private @narrow(%t: tensor<?xf32>) -> tensor<4xf32> {
  %narrow = tensor.cast %t : tensor<?xf32> to tensor<4xf32>
  return %narrow : tensor<4xf32>
}

// CHECK-LABEL: func @reads_need_no_cast
// CHECK-NEXT: %[[BUFFER:.*]] = call @narrow
// CHECK-NEXT: memref.dim %[[BUFFER]]
// CHECK-NEXT: memref.load %[[BUFFER]]
// CHECK-NEXT: return
func.func @reads_need_no_cast(%t: tensor<?xf32>, %i: index) -> (index, f32) {
  %narrow = call @narrow(%t) : (tensor<?xf32>) -> tensor<4xf32>
  %size = tensor.dim %narrow, %i : tensor<4xf32>
  %element = tensor.extract %narrow[%i] : tensor<4xf32>
  return %size, %element : index, f32
}

// CHECK-LABEL: func @a_rank_is_kept
// CHECK-NEXT: %[[RANKED:.*]] = memref.cast
// CHECK-NEXT: memref.load %[[RANKED]]
func.func @a_rank_is_kept(%t: tensor<*xf32>, %i: index) -> f32 {
  %ranked = tensor.cast %t : tensor<*xf32> to tensor<4xf32>
  %element = tensor.extract %ranked[%i] : tensor<4xf32>
  return %element : f32
}
