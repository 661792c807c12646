// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: i8) {
  // expected-error @below {{expected one of: eq, ne,}}
  %0 = arith.cmpi less, %a, %a : i8
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{expected one of: none, reassoc,}}
  %0 = arith.negf %a fastmath<nnan,quick> : f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{has 2 values in 'operands', but 1 types}}
  call @f(%a, %a) : (f32) -> ()
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{expected a function type}}
  call @f(%a) : f32
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @below {{expected a value or an integer}}
  %0 = tensor.extract_slice %t[?] [1] [1] : tensor<4xf32> to tensor<1xf32>
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  // expected-error @below {{reserved to mark dynamic entries}}
  %0 = tensor.extract_slice %t[-9223372036854775808] [1] [1] : tensor<4xf32> to tensor<1xf32>
  return
}
