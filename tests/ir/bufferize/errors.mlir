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

// expected-note @below {{the contents are defined here}}
func.func @destination_is_read_only(%a: tensor<4xf32>, %b: tensor<4xf32> {bufferization.writable = false}) {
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

// -----

// expected-error @below {{no memref can have the element type !quant.uniform<i8:f32, 2.0>}}
func.func private @quantized(tensor<?x!quant.uniform<i8:f32, 2.0>>)

// -----

func.func @tokens(%token: !async.token) {
  // expected-error @below {{no memref can have the element type !async.token}}
  %t = tensor.splat %token : tensor<2x!async.token>
  return
}

// -----

func.func @pack_converts(%a: tensor<4xi8>, %b: tensor<2x2xi32>) -> tensor<2x2xi32> {
  // expected-error @below {{cannot change the element type from i8 to i32}}
  %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4xi8> -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----

func.func @scatter_converts(%s: tensor<f32>, %t: tensor<4xf32>, %at: tensor<1xindex>) -> tensor<4xi32> {
  // expected-error @below {{needs a result with the shape and the element type of its destination}}
  %r = tensor.scatter %s into %t[%at] scatter_dims([0]) unique : (tensor<f32>, tensor<4xf32>, tensor<1xindex>) -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// -----

// On buffers the first loop reads memory, so its result is no longer a symbol.
func.func @bound_is_lost(%go: i1, %t: tensor<index>, %k: index, %x: f32) {
  %c1 = arith.constant 1 : index
  scf.if %go {
    %n = scf.for %i = %c1 to %k step %c1 iter_args(%old = %k) -> index {
      %v = tensor.extract %t[] : tensor<index>
      scf.yield %v : index
    }
    // expected-error @below {{would have a bound that is no valid symbol}}
    %sum = affine.parallel (%i) = (0) to (symbol(%n)) reduce ("addf") -> f32 {
      affine.yield %x : f32
    }
  }
  return
}
