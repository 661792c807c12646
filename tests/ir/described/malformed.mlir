// RUN: bufd-opt --dialect-file=tests/ir/described/toy.json %s --split-input-file --verify-diagnostics --one-shot-bufferize

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{does not become '!toy.cell<2>'}}
  %r = bufferization.to_buffer %v : !toy.value<1> to !toy.cell<2>
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{belong together}}
  %r = bufferization.to_tensor %m : memref<4xf32> to !toy.value<1>
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{must be a tensor-like type}}
  %r = toy.add %m into %m : memref<4xf32>
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{must be a tensor, but is 'memref}}
  "toy.tensors_only"(%t) : (tensor<4xf32>) -> ()
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{has no tensor or buffer among 'y'}}
  %r = "toy.part"(%t) : (tensor<4xf32>) -> f32
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{has 0 carried arguments for 1 initial value}}
  %r = toy.repeat %n with(%n : index) -> index { toy.yield %n : index }
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{has 0 body arguments for 1 result}}
  %r = "toy.repeat"(%n) ({ toy.yield }) : (index) -> index
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{has no initial value}}
  toy.repeat %n { ^bb0(%x: tensor<4xf32>): toy.yield }
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{has 0 yielded values for 1 parent result}}
  %r = "toy.scope"() ({ toy.yield }) : () -> index
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{must end with a described op}}
  "toy.scope"() ({ "toy.mystery"() : () -> () }) : () -> ()
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{takes no arguments}}
  "toy.scope"() ({ ^bb0(%x: index): toy.yield }) : () -> ()
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{needs a region}}
  %r = "toy.either"(%n) : (index) -> tensor<4xf32>
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{is a tensor that no loop}}
  "toy.either"(%t) ({ toy.yield }) : (tensor<4xf32>) -> ()
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{is a tensor that no loop}}
  "toy.map"(%m) ({ toy.yield %t : tensor<4xf32> }) : (memref<4xf32>) -> ()
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{has 1 yielded value for 0 carried arguments}}
  "toy.while"() ({ toy.yield }, { toy.yield %n : index }) : () -> ()
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{must be directly in a function or a described op}}
  scf.execute_region { toy.yield }
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{which is no function}}
  toy.launch @absent() : () -> ()
  return
}

// -----

func.func @f(%n: index, %t: tensor<4xf32>, %m: memref<4xf32>, %v: !toy.value<1>) {
  // expected-error @+1 {{has 0 arguments for 4 callee arguments}}
  toy.launch @f() : () -> ()
  return
}
