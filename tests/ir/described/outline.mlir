// RUN: bufd-opt --dialect-file=tests/ir/described/toy.json %s -p 'builtin.module(func.func(func-outline-computation-leaf))' | FileCheck %s

// CHECK-LABEL: func @f_node_0
// CHECK-NEXT: "toy.part"
// CHECK-NEXT: toy.add
// CHECK-LABEL: func @f_top
// CHECK-NEXT: call @f_node_0(%arg0)
// CHECK-NEXT: return
func.func @f(%a: tensor<4xf32>) -> tensor<2xf32> {
  %p = "toy.part"(%a) : (tensor<4xf32>) -> tensor<2xf32>
  %r = toy.add %p into %p : tensor<2xf32>
  return %r : tensor<2xf32>
}
