// RUN: bufd-opt %s --dialect-file=tests/ir/described/memory.json --eliminate-empty-tensors | FileCheck %s
// RUN: bufd-opt %s --dialect-file=tests/ir/described/memory.json --canonicalize | FileCheck %s --check-prefix=FOLDED

// CHECK-LABEL: func @through_a_destination(
// CHECK:         %[[PART:.*]] = tensor.extract_slice %arg0
// CHECK:         "box.paint"(%[[PART]])
func.func @through_a_destination(%whole: tensor<8xf32>) -> tensor<8xf32> {
  %e = tensor.empty() : tensor<2xf32>
  %p = "box.paint"(%e) : (tensor<2xf32>) -> tensor<2xf32>
  %r = tensor.insert_slice %p into %whole[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}

// FOLDED-LABEL: func @size_of_a_destination(
// FOLDED:         tensor.dim %arg0,
func.func @size_of_a_destination(%t: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %p = "box.paint"(%t) : (tensor<?xf32>) -> tensor<?xf32>
  %n = tensor.dim %p, %c0 : tensor<?xf32>
  return %n : index
}

// CHECK-LABEL: func @offset_is_read_after_a_write(
// CHECK:         tensor.empty
// CHECK:         box.set
// CHECK:         box.get
func.func @offset_is_read_after_a_write(%whole: tensor<8xf32>, %cell: !box.cell, %i: index) -> tensor<8xf32> {
  %e = tensor.empty() : tensor<2xf32>
  %p = "box.paint"(%e) : (tensor<2xf32>) -> tensor<2xf32>
  "box.set"(%i, %cell) : (index, !box.cell) -> ()
  %at = "box.get"(%cell) : (!box.cell) -> index
  %r = tensor.insert_slice %p into %whole[%at] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK-LABEL: func @effects_are_not_stated(
// CHECK:         tensor.empty
func.func @effects_are_not_stated(%m: memref<2xf32>) {
  %e = tensor.empty() : tensor<2xf32>
  %p = "box.paint"(%e) : (tensor<2xf32>) -> tensor<2xf32>
  "box.tick"() : () -> ()
  bufferization.materialize_in_destination %p in restrict writable %m : (tensor<2xf32>, memref<2xf32>) -> ()
  return
}

// CHECK-LABEL: func @source_lives_on_in_another_type(
// CHECK:         tensor.empty
func.func @source_lives_on_in_another_type(%m: memref<2xf32>, %x: f32, %i: index) -> f32 {
  %e = tensor.empty() : tensor<2xf32>
  %p = "box.paint"(%e) : (tensor<2xf32>) -> tensor<2xf32>
  %w = "box.wrap"(%p) : (tensor<2xf32>) -> !box.value
  bufferization.materialize_in_destination %p in restrict writable %m : (tensor<2xf32>, memref<2xf32>) -> ()
  memref.store %x, %m[%i] : memref<2xf32>
  %v = "box.peek"(%w) : (!box.value) -> f32
  return %v : f32
}

// CHECK-LABEL: func @source_is_freed(
// CHECK-NOT:     tensor.extract_slice
// CHECK:         return
func.func @source_is_freed(%whole: tensor<8xf32>) -> tensor<8xf32> {
  %e = tensor.empty() : tensor<2xf32>
  %p = "box.paint"(%e) : (tensor<2xf32>) -> tensor<2xf32>
  %q = "box.paint"(%e) : (tensor<2xf32>) -> tensor<2xf32>
  %r = tensor.insert_slice %p into %whole[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %s = tensor.insert_slice %q into %r[4] [2] [1] : tensor<2xf32> into tensor<8xf32>
  "box.drop"(%p) : (tensor<2xf32>) -> ()
  bufferization.dealloc_tensor %q : tensor<2xf32>
  return %s : tensor<8xf32>
}
