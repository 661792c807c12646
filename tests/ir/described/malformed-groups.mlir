// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %s --split-input-file --verify-diagnostics --one-shot-bufferize

func.func @f(%p: !lab.probe<1>) {
  // expected-error @+1 {{must be '!lab.probe', but is '!lab.probe<1>'}}
  %r:2 = "lab.tally"(%p) : (!lab.probe<1>) -> (tensor<f32>, tensor<f32>)
  return
}

// -----

func.func @f(%p: !lab.pipeline<1>) {
  // expected-error @+1 {{must be '!lab.pipe' with any parameters}}
  %r = "lab.pull"(%p) : (!lab.pipeline<1>) -> f32
  return
}

// -----

func.func @f(%t: tensor<2xf32>) {
  // expected-error @+1 {{needs a 'resultSegmentSizes' that splits its 2 results}}
  %r:2 = lab.sort %t {resultSegmentSizes = array<i32: 1, 1, 1>} : (tensor<2xf32>) -> (index, tensor<2xf32>)
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{does not split 2 results into (swaps*, sorted*, ranks?)}}
  %r:2 = "lab.sort"() <{resultSegmentSizes = array<i32: 0, 0, 2>}> : () -> (index, index)
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs the property 'resultSegmentSizes'}}
  %r = "lab.sort"() : () -> index
  return
}

// -----

func.func @f(%p: !lab.probe, %m: memref<2xf32>) {
  // expected-error @+1 {{has both the result 'samples' and the operand 'out'}}
  %r = lab.sample %p in(%m : memref<2xf32>) : tensor<2xf32>
  return
}

// -----

func.func @f(%p: !lab.probe, %n: i64) {
  // expected-error @+1 {{needs 2 integers or one tensor of rank 2 in 'shape'}}
  %r = lab.sample %p shape %n : tensor<?x?xf32>
  return
}

// -----

func.func @f(%p: !lab.probe) {
  // expected-error @+1 {{cannot have its unranked result 'samples' allocated}}
  %r = lab.sample %p : tensor<*xf32>
  return
}

// -----

func.func @f(%p: !lab.probe) {
  // expected-error @+1 {{its description needs 'sizes'}}
  %r:2 = "lab.tally"(%p) : (!lab.probe) -> (tensor<?xf32>, tensor<f32>)
  return
}

// -----

func.func @f(%m: memref<2x?xf32, strided<[?, 1]>>) {
  // expected-error @+1 {{operand #0 ('x') must be ranked and contiguous}}
  %r = lab.wipe %m : memref<2x?xf32, strided<[?, 1]>>
  return
}

// -----

func.func @f(%t: tensor<*xf32>) {
  // expected-error @+1 {{must be ranked and have the identity layout}}
  lab.turn(%t : tensor<*xf32>)
  return
}

// -----

// expected-error @+1 {{is described with no terminator, but region #0 ends with 'func.return'}}
lab.station @f() {
  func.return
}

// -----

// expected-error @+1 {{so it cannot have results}}
lab.station @f() -> f32 {
}

// -----

// expected-error @+1 {{may have only one block}}
lab.station @f() {
^first:
^second:
}
