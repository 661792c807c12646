// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: i32) {
  // expected-error @+1 {{passes 'i32' as argument #0 of successor #0, which is 'f32'}}
  cf.br ^next(%a : i32)
^next(%x: f32):
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @+1 {{needs two branch weights, not 1}}
  cf.cond_br %c weights([1]), ^next, ^next
^next:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @+1 {{needs a branch weight that is not zero}}
  cf.cond_br %c weights([0, 0]), ^next, ^next
^next:
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{expected an integer type}}
  cf.switch %x : f32, [default: ^next]
^next:
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{expected a case value}}
  cf.switch %a : i32, [default: ^next, one: ^next]
^next:
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{expected 2 types, but found 1}}
  cf.switch %a : i32, [default: ^next(%a, %a : i32)]
^next:
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{passes 0 values to successor #1, which takes 1}}
  cf.switch %a : i32, [default: ^next(%a : i32), 1: ^next]
^next(%b: i32):
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{has 0 operand segments for 1 cases}}
  "cf.switch"(%a)[^next, ^next] <{case_values = dense<1> : vector<1xi32>, case_operand_segments = array<i32>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^next:
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{has an operand segment of negative size}}
  "cf.switch"(%a)[^next, ^next] <{case_values = dense<1> : vector<1xi32>, case_operand_segments = array<i32: -1>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^next:
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{do not add up to its case operands}}
  "cf.switch"(%a)[^next, ^next] <{case_values = dense<1> : vector<1xi32>, case_operand_segments = array<i32: 5>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^next:
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{needs its case values as a dense constant}}
  "cf.switch"(%a)[^next, ^next] <{case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^next:
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{needs case values of the flag's type, 'i32'}}
  "cf.switch"(%a)[^next, ^next] <{case_values = dense<1> : vector<1xi8>, case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^next:
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{needs one value for each of its 1 cases}}
  "cf.switch"(%a)[^next, ^next] <{case_values = dense<1> : vector<2xi32>, case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^next:
  return
}
