// RUN: bufd-opt %s --allow-unregistered-dialect --pass-pipeline='builtin.module(func.func(func-outline-computation-leaf),builtin.module(func.func(func-outline-computation-leaf)))' | FileCheck %s
// Name clashes, and references to a renamed function.

// CHECK: module attributes {test.entry = @f_top_0}
module attributes {test.entry = @f} {
  // CHECK-NEXT: func.func private @f_node_0(tensor<4xf32>)
  func.func private @f_node_0(tensor<4xf32>)

  // CHECK-NEXT: func.func @f_node_0_0(
  // CHECK: func.func private @f_top_0({{.*}}) attributes {laksa.root, test.self = @f_top_0}
  // CHECK-NEXT: call @f_node_0_0(
  func.func private @f(%x: tensor<4xf32>, %v: f32) attributes {test.self = @f} {
    %p = tensor.pad %x low[0] high[0] {
    ^bb0(%i: index):
      tensor.yield %v : f32
    } : tensor<4xf32> to tensor<4xf32>
    return
  }

  // CHECK: func.func @f_top_top(
  func.func @f_top(%x: tensor<4xf32>, %v: f32) {
    %p = tensor.pad %x low[0] high[0] {
    ^bb0(%i: index):
      tensor.yield %v : f32
    } : tensor<4xf32> to tensor<4xf32>
    return
  }

  // CHECK: func.func @user(%arg0: tensor<4xf32> {test.made_by = @f_top_0}
  func.func @user(%x: tensor<4xf32> {test.made_by = @f}, %v: f32) {
    // CHECK-NEXT: call @f_top_0(
    call @f(%x, %v) : (tensor<4xf32>, f32) -> ()
    // CHECK-NEXT: call @f_top_top(
    call @f_top(%x, %v) : (tensor<4xf32>, f32) -> ()
    // CHECK-NEXT: constant @f_top_0
    %f = constant @f : (tensor<4xf32>, f32) -> ()
    // CHECK-NEXT: <{target = @f_top_0}> {all = [{deep = @f_top_0}, @inner::@f_top, @other::@f, @missing, "f"]}
    "test.use"() <{target = @f}> {all = [{deep = @f}, @inner::@f, @other::@f, @missing, "f"]} : () -> ()
    return
  }

  // CHECK: module @inner
  // CHECK: func.func @f_node_0(
  // CHECK: func.func @f_top(
  module @inner {
    func.func @f(%x: tensor<4xf32>, %v: f32) {
      %p = tensor.pad %x low[0] high[0] {
      ^bb0(%i: index):
        tensor.yield %v : f32
      } : tensor<4xf32> to tensor<4xf32>
      return
    }
  }

  // This @f has no nodes, and is not the outer one.
  // CHECK: module @other
  // CHECK: call @f(
  module @other {
    func.func @f(%x: tensor<4xf32>, %v: f32) {
      call @f(%x, %v) : (tensor<4xf32>, f32) -> ()
      return
    }
  }
}
