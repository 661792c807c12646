// RUN: bufd-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{expected 'public', 'private' or 'nested'}}
ml_program.global mutable @g : i32

// -----

// expected-error @+1 {{is not mutable, so it needs an initial value}}
ml_program.global private @g : i32

// -----

func.func @f() {
  // expected-error @+1 {{cannot find global '@f' in symbol table}}
  %0 = ml_program.global_load @f : i32
  return
}

// -----

ml_program.global private mutable @g : i32
func.func @f() {
  // expected-error @+1 {{uses type 'i8' for a global of type 'i32'}}
  %0 = ml_program.global_load @g : i8
  return
}

// -----

ml_program.global private mutable @g : i32
func.func @f() {
  // expected-error @+1 {{cannot load a mutable global as a constant}}
  %0 = ml_program.global_load_const @g : i32
  return
}

// -----

ml_program.global private @g(1 : i32) : i32
func.func @f(%a: i32) {
  // expected-error @+1 {{cannot store to a global that is not mutable}}
  ml_program.global_store @g = %a : i32
  return
}

// -----

ml_program.global private mutable @g : i32
func.func @f() {
  // expected-error @+1 {{can consume and produce only '!ml_program.token'}}
  %0:2 = ml_program.global_load_graph @g ordering(() -> i1) : i32
  return
}

// -----

ml_program.global private mutable @g : i32
func.func @f(%a: i32) {
  // expected-error @+1 {{can consume and produce only '!ml_program.token'}}
  %0 = "ml_program.global_store_graph"(%a, %a) <{global = @g}> : (i32, i32) -> !ml_program.token
  return
}

// -----

ml_program.subgraph @f() -> i32 {
  // expected-error @+1 {{has 0 operands for 1 function result}}
  ml_program.output
}
