// Where tensors of different memory spaces meet, each stays in the space that the program names.
// RUN: bufd-opt %s --eliminate-empty-tensors --one-shot-bufferize='bufferize-function-boundaries use-encoding-for-memory-space' --explain 2>%t | FileCheck %s
// RUN: grep "'tensor.cast' needs operand #0 as memref<4xf32, 2>" %t
!t = tensor<4xf32>
!h = tensor<2xf32>

// CHECK-LABEL: func @cast(
// CHECK-SAME:    -> memref<4xf32, strided<[?], offset: ?>, 2>
// CHECK:         memref.copy %arg0, {{.*}} to memref<4xf32, 2>
func.func @cast(%t: tensor<4xf32, 1>, %u: tensor<4xf32, 2>, %b: i1) -> tensor<4xf32, 2> {
  %moved = tensor.cast %t : tensor<4xf32, 1> to tensor<4xf32, 2>
  %r = arith.select %b, %moved, %u : tensor<4xf32, 2>
  return %r : tensor<4xf32, 2>
}

// CHECK-LABEL: func @slice(
// CHECK:         %[[PART:.*]] = memref.subview
// CHECK:         memref.copy %[[PART]], {{.*}} to memref<2xf32, 2>
func.func @slice(%t: tensor<4xf32, 1>) -> tensor<2xf32, 2> {
  %r = tensor.extract_slice %t[0] [2] [1] : tensor<4xf32, 1> to tensor<2xf32, 2>
  return %r : tensor<2xf32, 2>
}

// CHECK-LABEL: func @expansion(
// CHECK:         %[[VIEW:.*]] = memref.expand_shape
// CHECK:         memref.copy %[[VIEW]], {{.*}} to memref<2x2xf32, 2>
func.func @expansion(%t: tensor<4xf32, 1>) -> tensor<2x2xf32, 2> {
  %r = tensor.expand_shape %t [[0, 1]] output_shape [2, 2] : tensor<4xf32, 1> into tensor<2x2xf32, 2>
  return %r : tensor<2x2xf32, 2>
}

// CHECK-LABEL: func @already_there(
// CHECK-NOT:     memref.copy
func.func @already_there(%m: memref<4xf32, 2>) -> tensor<4xf32, 2> {
  %t = bufferization.to_tensor %m restrict : memref<4xf32, 2> to !t
  %r = tensor.cast %t : !t to tensor<4xf32, 2>
  return %r : tensor<4xf32, 2>
}

// CHECK-LABEL: func @concat(
// CHECK-SAME:    -> memref<4xf32> {
func.func @concat(%t: tensor<2xf32, 1>, %u: tensor<2xf32, 2>) -> !t {
  %r = tensor.concat dim(0) %t, %u : (tensor<2xf32, 1>, tensor<2xf32, 2>) -> !t
  return %r : !t
}

// CHECK-LABEL: func @two_layouts(
// CHECK-SAME:    -> memref<2xf32, strided<[?], offset: ?>, 1>
// CHECK-NOT:     memref.copy
func.func @two_layouts(%b: i1) -> !h {
  %t = bufferization.alloc_tensor() {memory_space = 1} : !t
  cf.cond_br %b, ^low, ^high
^low:
  %low = tensor.extract_slice %t[0] [2] [1] : !t to !h
  return %low : !h
^high:
  %high = tensor.extract_slice %t[2] [2] [1] : !t to !h
  return %high : !h
}

// CHECK-LABEL: func @empty_in_its_own_space(
// CHECK:         %[[OWN:.*]] = memref.alloc() {{.*}} : memref<2xf32, 1>
// CHECK-NEXT:    linalg.fill {{.*}} outs(%[[OWN]]
func.func @empty_in_its_own_space(%t: tensor<4xf32, 2>, %x: f32) -> tensor<4xf32, 2> {
  %e = tensor.empty() : tensor<2xf32, 1>
  %f = linalg.fill ins(%x : f32) outs(%e : tensor<2xf32, 1>) -> tensor<2xf32, 1>
  %r = tensor.insert_slice %f into %t[0] [2] [1] : tensor<2xf32, 1> into tensor<4xf32, 2>
  return %r : tensor<4xf32, 2>
}

// Only one arm could be computed in the destination.
// CHECK-LABEL: func @arms_stay_together(
// CHECK:         scf.if {{.*}} -> (memref<4xf32, strided<[?], offset: ?>>)
func.func @arms_stay_together(%m: memref<4xf32, 1>, %other: !t, %b: i1, %x: f32) {
  %r = scf.if %b -> !t {
    %e = tensor.empty() : !t
    %f = linalg.fill ins(%x : f32) outs(%e : !t) -> !t
    scf.yield %f : !t
  } else {
    scf.yield %other : !t
  }
  bufferization.materialize_in_destination %r in restrict writable %m : (!t, memref<4xf32, 1>) -> ()
  return
}
