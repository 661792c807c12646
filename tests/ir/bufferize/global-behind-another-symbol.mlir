// RUN: bufd-opt %s --one-shot-bufferize --verify-diagnostics
// RUN: bufd-opt %s --pass-pipeline='builtin.module(builtin.module(func.func(func-outline-computation-leaf)))' | FileCheck %s

// The load passes over the function of the same name, whatever becomes of that.
// CHECK: func @g_top(
// CHECK: ml_program.global_load @g :
ml_program.global private mutable @g : tensor<2xf32>
module @inner {
  func.func @g(%x: f32) -> tensor<3xf32> {
    // expected-error @below {{refers to a global in another module}}
    %t = ml_program.global_load @g : tensor<2xf32>
    %p = tensor.pad %t low[1] high[0] {
    ^bb0(%i: index):
      tensor.yield %x : f32
    } : tensor<2xf32> to tensor<3xf32>
    return %p : tensor<3xf32>
  }
}
