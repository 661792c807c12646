// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: i32) {
  // expected-error @+1 {{'math.sqrt' op}}
  %0 = math.sqrt %a : i32
  return
}

// -----

func.func @f(%v: vector<4xf32>, %n: i32) {
  // expected-error @+1 {{needs a base and an exponent of one shape}}
  %0 = math.fpowi %v, %n : vector<4xf32>, i32
  return
}
