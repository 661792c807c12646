// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{has 0 dynamic sizes}}
  %0 = bufferization.alloc_tensor() : tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<?xf32>, %b: index) {
  // expected-error @+1 {{takes its sizes from 'copy'}}
  %0 = bufferization.alloc_tensor(%b) copy(%a) : tensor<?xf32>
  return
}

// -----

func.func @f(%a: memref<f32>, %b: i1) {
  // expected-error @+1 {{one condition for each buffer}}
  bufferization.dealloc (%a : memref<f32>) if (%b, %b)
  return
}

// -----

func.func @f(%a: memref<f32>) {
  // expected-error @+1 {{one result for each retained buffer}}
  "bufferization.dealloc"(%a) <{operandSegmentSizes = array<i32: 0, 0, 1>}> : (memref<f32>) -> ()
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<5xf32>) {
  // expected-error @+1 {{needs compatible shapes}}
  %0 = bufferization.materialize_in_destination %a in %b : (tensor<4xf32>, tensor<5xf32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: tensor<*xf32>) {
  // expected-error @+1 {{of one rank}}
  %0 = bufferization.materialize_in_destination %a in %b : (tensor<4xf32>, tensor<*xf32>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{result of its destination's type}}
  bufferization.materialize_in_destination %a in %a : (tensor<4xf32>, tensor<4xf32>) -> ()
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{only on a memref destination}}
  %0 = bufferization.materialize_in_destination %a in restrict %a : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{needs 'writable'}}
  bufferization.materialize_in_destination %a in %b : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{has no result when}}
  %0 = bufferization.materialize_in_destination %a in writable %b : (tensor<4xf32>, memref<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{needs one shape}}
  %0 = bufferization.to_buffer %a : tensor<4xf32> to memref<?xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @+1 {{needs one element type}}
  %0 = bufferization.to_tensor %a : memref<4xf32> to tensor<4xf16>
  return
}
