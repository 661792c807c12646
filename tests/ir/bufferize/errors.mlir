// RUN: bufd-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect --one-shot-bufferize=bufferize-function-boundaries

func.func @unknown_op(%t: tensor<4xf32>) {
  // expected-error @below {{op was not bufferized: 'other.use' has no form on buffers}}
  "other.use"(%t) : (tensor<4xf32>) -> ()
  return
}

// -----

// expected-note @below {{the contents are defined here}}
func.func @destination_is_live(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{must write its destination in place, but the old contents are still needed}}
  %r = bufferization.materialize_in_destination %a in %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  // expected-note @below {{and used here}}
  return %b : tensor<4xf32>
}

// -----

func.func @destination_is_constant(%a: tensor<4xf32>) {
  // expected-note @below {{the contents are defined here}}
  %b = arith.constant dense<0.0> : tensor<4xf32>
  // expected-error @below {{must write its destination in place, but that buffer is read-only}}
  %r = bufferization.materialize_in_destination %a in %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @two_memory_spaces(%c: i1) -> tensor<4xf32> {
  %a = bufferization.alloc_tensor() {memory_space = 1} : tensor<4xf32>
  %b = bufferization.alloc_tensor() : tensor<4xf32>
  // expected-error @below {{inconsistent memory spaces}}
  %r = arith.select %c, %a, %b : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// expected-error @below {{uses a tensor before its definition}}
%a = tensor.cast %b : tensor<4xf32> to tensor<?xf32>
%b = tensor.empty() : tensor<4xf32>

// -----

// expected-error @+1 {{needs a value of type 'tensor<2xi32>' to be bufferized}}
ml_program.global private @longer(dense<4> : tensor<4xi32>) : tensor<2xi32>

// -----

// expected-error @+1 {{needs a value of type 'tensor<2xi32>' to be bufferized}}
ml_program.global private @scalar(4 : i32) : tensor<2xi32>
