// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{needs a signless integer type, not 'si32'}}
  %0 = arith.constant 1 : si32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs an integer, a float or a shaped constant}}
  %0 = arith.constant "text" : i32
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs one repeated element for a scalable vector}}
  %0 = arith.constant dense<[1, 2]> : vector<[2]xi32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{'arith.addi' op}}
  %0 = arith.addi %x, %x : f32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{needs a result wider than 'i32'}}
  %0 = arith.extsi %a : i32 to i32
  return
}

// -----

func.func @f(%x: f16) {
  // expected-error @+1 {{needs a result narrower than 'f16'}}
  %0 = arith.truncf %x : f16 to bf16
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{needs a result as wide as 'f32'}}
  %0 = arith.bitcast %x : f32 to i64
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{must cast between an index and an integer}}
  %0 = arith.index_cast %a : i32 to i64
  return
}

// -----

func.func @f(%t: tensor<?xi32>) {
  // expected-error @+1 {{cannot change the shape}}
  %0 = arith.sitofp %t : tensor<?xi32> to tensor<4xf32>
  return
}

// -----

func.func @f(%m: memref<2xi32>) {
  // expected-error @+1 {{cannot change the shape}}
  %0 = arith.index_cast %m : memref<2xi32> to memref<3xindex>
  return
}

// -----

func.func @f(%c: tensor<?xi1>, %t: tensor<4xf32>) {
  // expected-error @+1 {{needs a condition that is i1 or has the shape of the result}}
  %0 = arith.select %c, %t, %t : tensor<?xi1>, tensor<4xf32>
  return
}
