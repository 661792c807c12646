// Copies and allocations that no conflict is behind.
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries --explain --verify-diagnostics

func.func @input(%a: memref<4xf32>) {
  // expected-remark @below {{allocates 16 bytes (memref<4xf32>) on the stack, because the input has this op [input]}}
  %b = memref.alloca() : memref<4xf32>
  // expected-remark @below {{copies 16 bytes (memref<4xf32>), because the input has this op [input]}}
  memref.copy %a, %b : memref<4xf32> to memref<4xf32>
  return
}

func.func @layout(%t: tensor<2x2xf32>) -> tensor<4xf32> {
  // expected-remark @below {{allocates}}
  // expected-remark @below {{'tensor.collapse_shape' needs operand #0 as memref<2x2xf32>, and it is memref<2x2xf32, strided<[?, ?], offset: ?>> [layout]}}
  // expected-note @below {{function-boundary-type-conversion=identity-layout-map}}
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  return %flat : tensor<4xf32>
}

func.func @concat(%x: f32,
    // expected-note @below {{the source is defined here}}
    %t: tensor<4xf32>) -> tensor<6xf32> {
  // expected-remark @below {{allocates 8 bytes}}
  // expected-note @below {{the source is defined here}}
  %two = tensor.from_elements %x, %x : tensor<2xf32>
  // expected-remark @below {{allocates 24 bytes (memref<6xf32>), because 'tensor.concat' makes a new tensor}}
  // expected-remark @below {{'tensor.concat' puts operand #0 into a slice of another buffer [slice]}}
  // expected-remark @below {{copies 8 bytes (memref<2xf32>), because 'tensor.concat' puts operand #1}}
  // expected-note @below {{compute the source in place}}
  %r = tensor.concat dim(0) %t, %two : (tensor<4xf32>, tensor<2xf32>) -> tensor<6xf32>
  return %r : tensor<6xf32>
}

func.func @requested(%t: tensor<4xf32>, %u: tensor<4xf32>) -> tensor<4xf32> {
  // expected-remark @below {{'bufferization.materialize_in_destination' asks for a copy [requested]}}
  %r = bufferization.materialize_in_destination %t in %u : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

func.func @loop(%t: tensor<1xf32>, %x: f32, %n: index) -> tensor<1xf32> {
  // expected-note @below {{update this loop's own argument in place}}
  %r = scf.for %i = %n to %n step %n iter_args(%carried = %t) -> tensor<1xf32> {
    // The allocation is made once, before the loop.
    // expected-remark @below {{allocates 4 bytes (memref<1xf32>), because}}
    // expected-note @below {{the next value is defined here}}
    %next = tensor.from_elements %x : tensor<1xf32>
    // expected-remark @below {{in a loop, because operand #0 is not in the buffer that the loop carries for it [loop-carried]}}
    scf.yield %next : tensor<1xf32>
  }
  return %r : tensor<1xf32>
}
