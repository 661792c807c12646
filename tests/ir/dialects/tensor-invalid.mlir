// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{elements of one width}}
  %0 = tensor.bitcast %a : tensor<4xf32> to tensor<4xi16>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{needs compatible shapes}}
  %0 = tensor.cast %a : tensor<4xf32> to tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{needs one element type}}
  %0 = tensor.cast %a : tensor<4xf32> to tensor<4xi32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs at least one input}}
  %0 = tensor.concat dim(0) : () -> tensor<0xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{no dimension 1 to join along}}
  %0 = tensor.concat dim(1) %a : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{input 0 to have the result's rank}}
  %0 = tensor.concat dim(0) %a : (tensor<4xf32>) -> tensor<4x1xf32>
  return
}

// -----

func.func @f(%a: tensor<4x2xf32>, %b: tensor<4x3xf32>) {
  // expected-error @+1 {{sizes that differ in dimension 1}}
  %0 = tensor.concat dim(0) %a, %b : (tensor<4x2xf32>, tensor<4x3xf32>) -> tensor<8x?xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{add up to 8, but its result has 9}}
  %0 = tensor.concat dim(0) %a, %a : (tensor<4xf32>, tensor<4xf32>) -> tensor<9xf32>
  return
}

// -----

func.func @f(%a: tensor<f32>, %b: index) {
  // expected-error @+1 {{a source that has dimensions}}
  %0 = tensor.dim %a, %b : tensor<f32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{has 0 dynamic sizes, but 'tensor<?xf32>' needs 1}}
  %0 = tensor.empty() : tensor<?xf32>
  return
}

// -----

func.func @f(%a: f32, %b: index) {
  // expected-error @+1 {{has 1 dynamic sizes, but 'tensor<2xf32>' needs 0}}
  %0 = tensor.splat %a[%b] : tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{has 0 indices}}
  %0 = tensor.extract %a[] : tensor<4xf32>
  return
}

// -----

func.func @f(%a: f32, %b: tensor<4xf32>, %c: index) {
  // expected-error @+1 {{has 2 indices}}
  %0 = tensor.insert %a into %b[%c, %c] : tensor<4xf32>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{one for each element}}
  %0 = tensor.from_elements %a : tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<4x4xf32>) {
  // expected-error @+1 {{needs 2 entries in 'offsets', but has 1}}
  %0 = tensor.extract_slice %a[0] [1, 1] [1, 1] : tensor<4x4xf32> to tensor<f32>
  return
}

// -----

func.func @f(%a: tensor<?xf32>) {
  // expected-error @+1 {{negative entry -1 in 'offsets'}}
  %0 = tensor.extract_slice %a[-1] [1] [1] : tensor<?xf32> to tensor<f32>
  return
}

// -----

func.func @f(%a: tensor<4x4xf32>) {
  // expected-error @+1 {{do not give the shape}}
  %0 = tensor.extract_slice %a[0, 0] [2, 3] [1, 1] : tensor<4x4xf32> to tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{runs out of dimension 0}}
  %0 = tensor.extract_slice %a[0] [3] [2] : tensor<4xf32> to tensor<3xf32>
  return
}

// -----

func.func @f(%a: tensor<1xf32>, %b: tensor<4xf32>) {
  // expected-error @+1 {{runs out of dimension 0}}
  %0 = tensor.insert_slice %a into %b[4] [1] [1] : tensor<1xf32> into tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: index) {
  // expected-error @+1 {{0 dynamic entries in 'static_offsets', but 1 values}}
  %0 = "tensor.extract_slice"(%a, %b) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>, static_offsets = array<i64: 0>, static_sizes = array<i64: 1>, static_strides = array<i64: 1>}> : (tensor<4xf32>, index) -> tensor<1xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>) {
  // expected-error @+1 {{scf.forall.in_parallel}}
  tensor.parallel_insert_slice %a into %a[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{one group for each dimension}}
  %0 = tensor.collapse_shape %a [[0], [1]] : tensor<2x3xf32> into tensor<6xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{in order}}
  %0 = tensor.collapse_shape %a [[1, 0]] : tensor<2x3xf32> into tensor<6xf32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{in order}}
  %0 = tensor.collapse_shape %a [[0, 1, 2]] : tensor<2x3xf32> into tensor<6xf32>
  return
}

// -----

func.func @f(%a: tensor<2x1xf32>) {
  // expected-error @+1 {{has an empty group}}
  %0 = tensor.collapse_shape %a [[0, 1], []] : tensor<2x1xf32> into tensor<2x1xf32>
  return
}

// -----

func.func @f(%a: tensor<2x1xf32>) {
  // expected-error @+1 {{leaves dimension 1}}
  %0 = tensor.collapse_shape %a [[0]] : tensor<2x1xf32> into tensor<2xf32>
  return
}

// -----

func.func @f(%a: tensor<2xf32>) {
  // expected-error @+1 {{rank 0 with unit dimensions}}
  %0 = tensor.collapse_shape %a [] : tensor<2xf32> into tensor<f32>
  return
}

// -----

func.func @f(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{the product of its group}}
  %0 = tensor.collapse_shape %a [[0, 1]] : tensor<2x3xf32> into tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<4294967296x4294967296xf32>) {
  // expected-error @+1 {{the product of its group}}
  %0 = tensor.collapse_shape %a [[0, 1]] : tensor<4294967296x4294967296xf32> into tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<6xf32>) {
  // expected-error @+1 {{needs 2 entries in 'output_shape'}}
  %0 = tensor.expand_shape %a [[0, 1]] output_shape [6] : tensor<6xf32> into tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<6xf32>, %b: tensor<3xindex>) {
  // expected-error @+1 {{shape operand with 2 elements}}
  %0 = tensor.reshape %a(%b) : (tensor<6xf32>, tensor<3xindex>) -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%a: tensor<6xf32>, %b: tensor<index>) {
  // expected-error @+1 {{shape operand of rank 1}}
  %0 = tensor.reshape %a(%b) : (tensor<6xf32>, tensor<index>) -> tensor<*xf32>
  return
}

// -----

func.func @f(%a: tensor<6xf32>, %b: tensor<1xindex>) {
  // expected-error @+1 {{cannot make 7 elements from 6}}
  %0 = tensor.reshape %a(%b) : (tensor<6xf32>, tensor<1xindex>) -> tensor<7xf32>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{region with 1 arguments of type 'index'}}
  %0 = tensor.generate { tensor.yield %a : f32 } : tensor<3xf32>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{region that yields 'f32'}}
  %0 = tensor.generate { tensor.yield %a : i32 } : tensor<f32>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @+1 {{has 0 dynamic sizes}}
  %0 = tensor.generate { ^bb0(%i: index): tensor.yield %a : f32 } : tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: f32) {
  // expected-error @+1 {{pads dimension 0 to 7}}
  %0 = tensor.pad %a low[1] high[2] { ^bb0(%i: index): tensor.yield %b : f32 } : tensor<4xf32> to tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<4xf32>, %b: f32) {
  // expected-error @+1 {{result of its source's rank}}
  %0 = tensor.pad %a low[1] high[2] { tensor.yield %b : f32 } : tensor<4xf32> to tensor<f32>
  return
}

// -----

func.func @f(%a: tensor<4x5xf32>, %b: tensor<0xi32>) {
  // expected-error @+1 {{at least one dimension}}
  %0 = tensor.gather %a[%b] gather_dims([]) : (tensor<4x5xf32>, tensor<0xi32>) -> tensor<4x5xf32>
  return
}

// -----

func.func @f(%a: tensor<4x5xf32>, %b: tensor<2xi32>) {
  // expected-error @+1 {{in rising order}}
  %0 = tensor.gather %a[%b] gather_dims([1, 0]) : (tensor<4x5xf32>, tensor<2xi32>) -> tensor<f32>
  return
}

// -----

func.func @f(%a: tensor<4x5xf32>, %b: tensor<2xi32>) {
  // expected-error @+1 {{last dimension has the size 1}}
  %0 = tensor.gather %a[%b] gather_dims([1]) : (tensor<4x5xf32>, tensor<2xi32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%a: tensor<4x5xf32>, %b: tensor<1xi32>) {
  // expected-error @+1 {{slices of type 'tensor<4xf32>'}}
  %0 = tensor.gather %a[%b] gather_dims([1]) : (tensor<4x5xf32>, tensor<1xi32>) -> tensor<5xf32>
  return
}

// -----

func.func @f(%a: tensor<f32>, %b: tensor<4xf32>, %c: tensor<1xi32>) {
  // expected-error @+1 {{needs 'unique'}}
  %0 = tensor.scatter %a into %b[%c] scatter_dims([0]) : (tensor<f32>, tensor<4xf32>, tensor<1xi32>) -> tensor<4xf32>
  return
}
