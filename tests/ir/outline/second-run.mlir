// RUN: bufd-opt %s --func-outline-computation-leaf | bufd-opt --func-outline-computation-leaf | FileCheck %s

// CHECK: func.func @f_node_0_node_0(
// CHECK: func.func @f_node_0_top(
// CHECK: func.func @f_top(
// CHECK-NEXT: call @f_node_0_top(
func.func @f(%x: tensor<4xf32>, %v: f32) {
  %p = tensor.pad %x low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<4xf32>
  return
}
