// RUN: bufd-opt %s --pass-pipeline='builtin.module(func.func(func-outline-computation-leaf))' -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %t -o /dev/null
// Several blocks, in an order that is not that of dominance.

#id = affine_map<(i) -> (i)>
#map1 = {indexing_maps = [#id, #id], iterator_types = ["parallel"]}

// CHECK-LABEL: func.func @f_node_0(%arg0: tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT: tensor.empty
// CHECK-NEXT: linalg.generic
// CHECK-LABEL: func.func @f_node_1(%arg0: tensor<4xf32>, %arg1: f32) -> tensor<4xf32>
// CHECK-NEXT: tensor.pad
// CHECK: tensor.collapse_shape
// CHECK-LABEL: func.func @f_node_2(
// CHECK-LABEL: func.func @f_top(
// CHECK-NEXT: cf.br ^bb2
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: call @f_node_0(%[[PADDED:[0-9]+]])
// CHECK: ^bb2(%[[CARRIED:[0-9]+]]:
// CHECK-NEXT: %[[PADDED]] = call @f_node_1(%[[CARRIED]], %arg1)
// CHECK-NEXT: cf.cond_br
// CHECK: %[[OWN:[0-9]+]] = call @f_node_2(%[[OWN]],
func.func @f(%x: tensor<4xf32>, %v: f32, %again: i1) -> tensor<4xf32> {
  %e = tensor.empty() : tensor<4xf32>
  cf.br ^loop(%x : tensor<4xf32>)
^exit:
  %r = linalg.generic #map1 ins(%flat : tensor<4xf32>) outs(%e : tensor<4xf32>) {
  ^bb0(%a: f32, %o: f32):
    %n = arith.negf %a : f32
    linalg.yield %n : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
^loop(%carried: tensor<4xf32>):
  %p = tensor.pad %carried low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<4xf32>
  %square = tensor.expand_shape %p [[0, 1]] output_shape [2, 2] : tensor<4xf32> into tensor<2x2xf32>
  %flat = tensor.collapse_shape %square [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  cf.cond_br %again, ^loop(%flat : tensor<4xf32>), ^exit
^never:
  %cycle = arith.negf %cycle : tensor<4xf32>
  %own = linalg.generic #map1 ins(%own : tensor<4xf32>) outs(%cycle : tensor<4xf32>) {
  ^bb0(%a: f32, %o: f32):
    %n = arith.negf %a : f32
    linalg.yield %n : f32
  } -> tensor<4xf32>
  return %own : tensor<4xf32>
}
