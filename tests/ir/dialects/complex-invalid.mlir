// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{needs a real and an imaginary part}}
  %0 = complex.constant [1.0 : f32] : complex<f32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs two numbers of type 'f32'}}
  %0 = complex.constant [1.0 : f32, 2.0 : f64] : complex<f32>
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{needs a complex type on exactly one side}}
  %0 = complex.bitcast %a : i32 to f32
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{needs an integer or float as wide as the complex type}}
  %0 = complex.bitcast %a : i32 to complex<f32>
  return
}
