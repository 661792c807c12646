// A result is the operand that it pairs off with, and no other.
// RUN: bufd-opt %s --dialect-file=tests/ir/described/pairs.json --split-input-file --verify-diagnostics --one-shot-bufferize='bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map' --buffer-results-to-out-params='hoist-dynamic-allocs' | FileCheck %s

// CHECK-LABEL: func @each_in_its_space
// CHECK: -> (memref<4xf32, strided<[?], offset: ?>, 1>, memref<4xf32, strided<[?], offset: ?>, 2>)
func.func @each_in_its_space(%a: memref<4xf32, 1>, %b: memref<4xf32, 2>, %i: index) -> (f32, f32) {
  %t:2 = "pair.pass"(%a, %b) : (memref<4xf32, 1>, memref<4xf32, 2>) -> (tensor<4xf32>, tensor<4xf32>)
  %x = tensor.extract %t#0[%i] : tensor<4xf32>
  %y = tensor.extract %t#1[%i] : tensor<4xf32>
  return %x, %y : f32, f32
}

// The one result is the new buffer, whose size no caller knows.
// CHECK-LABEL: func private @new_result_alone(%arg0: memref<?xf32>) -> memref<?xf32>
// expected-warning @below {{no caller can work out its size}}
func.func private @new_result_alone(%a: memref<?xf32>) -> memref<?xf32> {
  %counts = "pair.count"(%a) : (memref<?xf32>) -> memref<?xf32>
  return %counts : memref<?xf32>
}

// -----

func.func @result_with_no_operand(%a: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{has 1 of 'given' and 2 of 'same', which must pair off}}
  %t:2 = "pair.pass"(%a) : (tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>)
  return %t#1 : tensor<4xf32>
}

// -----

func.func @operand_with_no_result(%a: memref<?xf32>, %b: memref<?xf32>) -> memref<?xf32> {
  // expected-error @below {{has 2 of 'given' and 1 of 'same', which must pair off}}
  %m = "pair.pass"(%a, %b) : (memref<?xf32>, memref<?xf32>) -> memref<?xf32>
  return %m : memref<?xf32>
}

// -----

func.func @two_spaces(%i: index) -> f32 {
  %a = bufferization.alloc_tensor() {memory_space = 1} : tensor<4xf32>
  %b = bufferization.alloc_tensor() : tensor<4xf32>
  // expected-error @below {{has inconsistent memory spaces}}
  %t = "pair.either"(%a, %b) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %x = tensor.extract %t[%i] : tensor<4xf32>
  return %x : f32
}
