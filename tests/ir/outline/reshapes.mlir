// RUN: bufd-opt %s --pass-pipeline='builtin.module(func.func(func-outline-computation-leaf))' -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %t -o /dev/null
// How far a trailing chain of reshapes moves into its node.

#id = affine_map<(i) -> (i)>
#map1 = {indexing_maps = [#id, #id], iterator_types = ["parallel"]}

func.func private @size() -> index

// The chain ends at a value with two uses, and the next node gets that value.
// CHECK-LABEL: func.func @chain_node_0({{.*}}) -> tensor<4xf32>
// CHECK: tensor.expand_shape
// CHECK-NEXT: tensor.collapse_shape
// CHECK-NEXT: return
// CHECK-LABEL: func.func @chain_node_1(
// CHECK-NEXT: tensor.pad %arg0
// CHECK-LABEL: func.func @chain_top(
// CHECK-NEXT: %0 = call @chain_node_0
// CHECK-NEXT: tensor.expand_shape %0
// CHECK-NEXT: call @chain_node_1(%0, %arg1)
func.func @chain(%x: tensor<4xf32>, %v: f32) -> (tensor<1x4xf32>, tensor<4xf32>) {
  %r = linalg.generic #map1 ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) {
  ^bb0(%a: f32, %o: f32):
    %n = arith.negf %a : f32
    linalg.yield %n : f32
  } -> tensor<4xf32>
  %square = tensor.expand_shape %r [[0, 1]] output_shape [2, 2] : tensor<4xf32> into tensor<2x2xf32>
  %flat = tensor.collapse_shape %square [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  %row = tensor.expand_shape %flat [[0, 1]] output_shape [1, 4] : tensor<4xf32> into tensor<1x4xf32>
  %p = tensor.pad %flat low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<4xf32>
  return %row, %p : tensor<1x4xf32>, tensor<4xf32>
}

// CHECK-LABEL: func.func @computed_size_node_0(%arg0: tensor<?xf32>, %arg1: index) -> tensor<?x2xf32>
// CHECK: arith.divui
// CHECK-NEXT: tensor.expand_shape
func.func @computed_size(%x: tensor<?xf32>, %divisor: index) -> tensor<?x2xf32> {
  %r = linalg.generic #map1 ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) {
  ^bb0(%a: f32, %o: f32):
    %n = arith.negf %a : f32
    linalg.yield %n : f32
  } -> tensor<?xf32>
  %c0 = arith.constant 0 : index
  %length = tensor.dim %x, %c0 : tensor<?xf32>
  %n = arith.divui %length, %divisor : index
  %wide = tensor.expand_shape %r [[0, 1]] output_shape [%n, 2] : tensor<?xf32> into tensor<?x2xf32>
  return %wide : tensor<?x2xf32>
}

// CHECK-LABEL: func.func @guarded_size_top(
// CHECK-NEXT: call @guarded_size_node_0(%arg0)
// CHECK-NEXT: cf.assert
// CHECK-NEXT: arith.divui
// CHECK-NEXT: tensor.expand_shape
func.func @guarded_size(%x: tensor<?xf32>, %length: index, %divisor: index, %ok: i1) -> tensor<?x2xf32> {
  %r = linalg.generic #map1 ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) {
  ^bb0(%a: f32, %o: f32):
    %n = arith.negf %a : f32
    linalg.yield %n : f32
  } -> tensor<?xf32>
  cf.assert %ok, "the divisor is zero"
  %n = arith.divui %length, %divisor : index
  %wide = tensor.expand_shape %r [[0, 1]] output_shape [%n, 2] : tensor<?xf32> into tensor<?x2xf32>
  return %wide : tensor<?x2xf32>
}

// CHECK-LABEL: func.func @called_size_top(
// CHECK-NEXT: %0 = call @size()
// CHECK-NEXT: %1 = call @called_size_node_0(%arg0, %0) : (tensor<?xf32>, index) -> tensor<?x2xf32>
// CHECK-NEXT: %2 = call @called_size_node_1(%arg0) : (tensor<?xf32>) -> tensor<?xf32>
// CHECK-NEXT: %3 = call @size()
// CHECK-NEXT: tensor.expand_shape %2
func.func @called_size(%x: tensor<?xf32>) -> (tensor<?x2xf32>, tensor<?x2xf32>) {
  %early = call @size() : () -> index
  %r = linalg.generic #map1 ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) {
  ^bb0(%a: f32, %o: f32):
    %n = arith.negf %a : f32
    linalg.yield %n : f32
  } -> tensor<?xf32>
  %s = linalg.generic #map1 ins(%x : tensor<?xf32>) outs(%x : tensor<?xf32>) {
  ^bb0(%a: f32, %o: f32):
    %n = arith.negf %a : f32
    linalg.yield %n : f32
  } -> tensor<?xf32>
  %late = call @size() : () -> index
  %first = tensor.expand_shape %r [[0, 1]] output_shape [%early, 2] : tensor<?xf32> into tensor<?x2xf32>
  %second = tensor.expand_shape %s [[0, 1]] output_shape [%late, 2] : tensor<?xf32> into tensor<?x2xf32>
  return %first, %second : tensor<?x2xf32>, tensor<?x2xf32>
}
