// RUN: bufd-opt %s --func-outline-computation-leaf --mlir-print-debuginfo | mlir-opt --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

// CHECK: func.func @f_node_0(%arg0: tensor<4xf32> loc("input"))
// CHECK-NEXT: arith.constant {{.*}} loc("zero")
// CHECK: to tensor<4xf32> loc("pad")
// CHECK-NEXT: return {{.*}} loc("pad")
// CHECK-NEXT: } loc("pad")
// CHECK: call @f_node_0({{.*}} loc("pad")
// CHECK: } loc("parent")
func.func @f(%x: tensor<4xf32> loc("input")) -> tensor<4xf32> {
  %v = arith.constant 0.0 : f32 loc("zero")
  %p = tensor.pad %x low[0] high[0] {
  ^bb0(%i: index):
    tensor.yield %v : f32
  } : tensor<4xf32> to tensor<4xf32> loc("pad")
  return %p : tensor<4xf32>
} loc("parent")
