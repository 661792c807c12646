// RUN: bufd-opt %s --recover --split-input-file --verify-diagnostics

// Mistakes of each kind in one function. What a broken op defines can still be used.
func.func @kinds(%a: i32, %f: f32) -> i32 {
  // expected-error @+1 {{expected ','}}
  %x = arith.addi %a %a : i32
  %y = arith.muli %x, %x : i32
  // expected-error @+1 {{value '%nope' is not defined}}
  %z = arith.addi %y, %nope : i32
  %again = arith.addi %nope, %z : i32
  // expected-error @+1 {{'arith.addf' op}}
  %w = arith.addf %z, %z : i32
  // expected-error @+1 {{custom op 'arith.ad' is unknown}}
  %p, %q:2 = arith.ad %a : i32
  %r = arith.addi %p, %q#1 : i32
  // expected-error @+1 {{'func.return' op}}
  return %f : f32
}

// -----

// An op that is still being typed does not take the next line with it.
func.func @unfinished(%a: i32) -> i32 {
  // expected-error @+1 {{expected more}}
  %x = arith.addi %a,
  %y = arith.muli %x, %a : i32
  return %y : i32
}

// -----

// The body of a broken function is checked, and calls to it are let pass.
// expected-error @+1 {{expected}}
func.func @header(%a: tensor<4xf3>, %b: i32) -> i32 {
  // expected-error @+1 {{'arith.addf' op}}
  %x = arith.addf %b, %b : i32
  return %x : i32
}
func.func @caller(%b: i32) {
  call @header(%b) : (i32) -> ()
  // expected-error @+1 {{missing}}
  call @missing() : () -> ()
  return
}

// -----

func.func @loops(%n: index, %a: i32) -> i32 {
  // expected-error @+1 {{expected 'step'}}
  %x = scf.for %i = %n to %n iter_args(%s = %a) -> i32 {
    %j = arith.addi %i, %i : index
    scf.yield %s : i32
  }
  %y = scf.for %i = %n to %n step %n iter_args(%s = %x) -> i32 {
    // expected-error @+1 {{but 0 types}}
    scf.yield %s : 32
  }
  return %y : i32
}

// -----

func.func @no_closing_brace(%n: index) -> index {
  // expected-error @+1 {{has no '}'}}
  scf.for %i = %n to %n step %n {
    %j = arith.addi %i, %i : index
  return %n : index
}
func.func @no_opening_brace(%n: index) -> index {
  // expected-error @+1 {{expected '{'}}
  scf.for %i = %n to %n step %n
    %j = arith.addi %i, %i : index
  }
  return %n : index
}
func.func @stray_brace(%n: index) -> index {
  %j = arith.addi %n, %n : index
  // expected-error @+1 {{closes no region}}
  }
  return %j : index
}

// -----

// expected-error @+1 {{expected}}
#map = affine_map<(d0) -> (d0 +)>
// expected-error @+1 {{expected}}
!t = tensor<4x>
func.func @aliases(%t: !t, %i: index) {
  %a = affine.apply #map(%i)
  // expected-error @+1 {{'#other' is not defined}}
  %b = affine.apply #other(%a)
  %c = affine.apply #other(%b)
  return
}

// -----

func.func @blocks(%c: i1, %a: i32) -> i32 {
  // expected-error @+1 {{block '^nowhere' is not defined}}
  cf.cond_br %c, ^next(%a : i32), ^nowhere
// expected-error @+1 {{expected ':'}}
^next(%x i32):
  %y = arith.addi %x, %a : i32
  cf.br ^last
^last:
  return %y : i32
}

// -----

// One wrong definition gets one error.
func.func @types() -> f32 {
  // expected-note @+1 {{defined here}}
  %a = arith.constant 1 : i32
  // expected-error @+1 {{is used as 'f32'}}
  %b = arith.addf %a, %a : f32
  // expected-note @+1 {{first definition}}
  %c = arith.mulf %a, %b : f32
  // expected-error @+1 {{defined twice}}
  %c = arith.constant 1 : i32
  return %c : f32
}

// -----

// A region is not read again when its op fails after it.
func.func @after_region(%t: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]}
      outs(%t : tensor<4xf32>) {
  ^bb0(%out: f32):
    // expected-error @+1 {{value '%in' is not defined}}
    linalg.yield %in : f32
  // expected-error @+1 {{expected}}
  } -> tensor<4xf32
  return %r : tensor<4xf32>
}

// -----

// These are not declarations with stray text after them.
// expected-error @+1 {{expected the function's body}}
func.func @half_an_arrow(%a: i32) > i32 {
  return %a : i32
}
// expected-error @+1 {{expected the function's body}}
func.func @no_brace(%a: i32) -> i32
  return %a : i32
}

// -----

// The braces of a broken dictionary belong to no region.
// expected-error @+1 {{expected ')'}}
func.func @unopened(%a: i32 bufferization.writable = true}, %b: i32) -> i32 {
  return %b : i32
}
// expected-error @+1 {{but found 'true'}}
func.func @no_equals(%a: i32 {bufferization.writable true}) -> i32 {
  return %a : i32
}
