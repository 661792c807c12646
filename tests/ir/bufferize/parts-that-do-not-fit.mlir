// RUN: bufd-opt --split-input-file --verify-diagnostics --one-shot-bufferize %s | FileCheck %s

// No subview may start at the end of a buffer, and nothing is there to copy.
// CHECK-LABEL: @empty_at_the_end
// CHECK-COUNT-1: memref.copy
// CHECK-NOT: memref.copy
// CHECK: return
func.func @empty_at_the_end(%t: tensor<4xf32>, %none: tensor<0xf32>, %rest: tensor<?xf32>)
    -> tensor<4xf32> {
  %0 = tensor.concat dim(0) %t, %none, %rest
      : (tensor<4xf32>, tensor<0xf32>, tensor<?xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @negative_padding(%t: tensor<4xf32>, %x: f32) -> tensor<3xf32> {
  // expected-error @+1 {{has an operand that does not fit in dimension 0 of its result}}
  %0 = tensor.pad %t low[-1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<3xf32>
  return %0 : tensor<3xf32>
}
