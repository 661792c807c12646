// RUN: bufd-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

func.func @f() {
  // expected-error @below {{ends a block, but is not a terminator}}
  %0 = arith.constant 0 : i32
}

// -----

func.func @f() {
  // expected-error @below {{must be the last op in its block}}
  return
  return
}

// -----

// expected-error @below {{has an empty block}}
func.func @f() {
  return
^empty:
}

// -----

// expected-error @below {{must be directly in 'func.func'}}
func.return

// -----

func.func @f(%c: i1) {
  // expected-error @below {{must end with 'scf.yield', but ends with 'test.end'}}
  "scf.if"(%c) ({ "test.end"() : () -> () }, {}) : (i1) -> ()
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{region #0 may have only one block}}
  "scf.if"(%c) ({ scf.yield ^second: scf.yield }, {}) : (i1) -> ()
  return
}

// -----

func.func @f(%a: vector<2xi8>) {
  // expected-error @below {{differ in shape}}
  %0 = arith.extsi %a : vector<2xi8> to vector<3xi32>
  return
}

// -----

func.func @f(%a: vector<2xi8>) {
  // expected-error @below {{differ in shape}}
  %0 = arith.extsi %a : vector<2xi8> to vector<[2]xi32>
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @below {{has only scalar operands}}
  %0 = arith.extsi %a : i8 to tensor<2xi32>
  return
}

// -----

// expected-note @below {{the first definition is here}}
func.func private @f()
// expected-error @below {{symbol 'f' is defined twice}}
memref.global @f : memref<f32>

// -----

// expected-error @below {{has no body, so it cannot be public}}
func.func @f()

// -----

// expected-error @below {{visibility must be}}
"func.func"() <{sym_name = "f", function_type = () -> (), sym_visibility = "secret"}> ({}) : () -> ()

// -----

func.func @f() {
  // expected-error @below {{'func.func' holds no symbol table}}
  func.func private @g()
  return
}

// -----

// expected-error @below {{must be a function type}}
"func.func"() <{sym_name = "f", function_type = i32}> ({}) : () -> ()

// -----

// expected-error @below {{input #0 is 'i32' in its type, but 'f32' in its entry block}}
"func.func"() <{sym_name = "f", function_type = (i32) -> ()}> ({
^entry(%a: f32):
  func.return
}) : () -> ()

// -----

// expected-error @below {{must be an array of 0 dictionaries}}
"func.func"() <{sym_name = "f", function_type = () -> (), arg_attrs = [{}]}> ({}) : () -> ()

// -----

// expected-error @below {{needs a dialect's prefix}}
func.func private @f(i32 {plain})
