// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @f(%n: index, %x: f32) {
  %0 = scf.for %i = %n to %n step %n iter_args(%y = %x) -> f32 {
    // expected-error @+1 {{operand #0 has type 'index', but parent result #0 has type 'f32'}}
    scf.yield %i : index
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  // expected-error @+1 {{expected a type for each of the 1 initial values, but found 2}}
  %0:2 = scf.for %i = %n to %n step %n iter_args(%y = %x) -> (f32, f32) {
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  // expected-error @+1 {{needs an induction variable of type 'index'}}
  "scf.for"(%n, %n, %n) ({
    scf.yield
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  // expected-error @+1 {{has 1 initial value for 0 results}}
  "scf.for"(%n, %n, %n, %x) ({
  ^body(%i: index):
    scf.yield
  }) : (index, index, index, f32) -> ()
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  // expected-error @+1 {{has 1 carried argument for 0 results}}
  "scf.for"(%n, %n, %n) ({
  ^body(%i: index, %y: f32):
    scf.yield
  }) : (index, index, index) -> ()
  return
}

// -----

func.func @f(%c: i1, %x: f32) {
  // expected-error @+1 {{has results, so it needs an 'else'}}
  %0 = scf.if %c -> f32 {
    scf.yield %x : f32
  }
  return
}

// -----

func.func @f(%c: i1, %x: f32) {
  scf.if %c {
    // expected-error @+1 {{has 1 operand for 0 parent results}}
    scf.yield %x : f32
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{region #0 takes no arguments}}
  scf.execute_region {
  ^body(%a: i32):
    scf.yield
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{has case 3 twice}}
  scf.index_switch %n
  case 3 {
    scf.yield
  }
  case 3 {
    scf.yield
  }
  default {
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{has 1 case values for 0 case regions}}
  "scf.index_switch"(%n) <{cases = array<i64: 1>}> ({
    scf.yield
  }) : (index) -> ()
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{region #0 must end with 'scf.condition'}}
  scf.while : () -> () {
    scf.yield
  } do {
    scf.yield
  }
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @+1 {{region #1 must end with 'scf.yield'}}
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.condition(%c)
  }
  return
}

// -----

func.func @f(%c: i1, %x: f32) {
  // expected-error @+1 {{has 0 'after' arguments for 1 result}}
  %0 = scf.while : () -> f32 {
    scf.condition(%c) %x : f32
  } do {
    scf.yield
  }
  return
}

// -----

func.func @f(%c: i1, %x: f32) {
  // expected-error @+1 {{has 0 'before' arguments for 1 initial value}}
  "scf.while"(%x) ({
    scf.condition(%c)
  }, {
    scf.yield %x : f32
  }) : (f32) -> ()
  return
}

// -----

func.func @f(%c: i1, %x: f32) {
  scf.while : () -> () {
    // expected-error @+1 {{has 1 forwarded value for 0 parent results}}
    scf.condition(%c) %x : f32
  } do {
    scf.yield
  }
  return
}

// -----

func.func @f(%c: i1, %x: f32) {
  scf.while (%y = %x) : (f32) -> () {
    scf.condition(%c)
  } do {
    // expected-error @+1 {{has 0 operands for 1 initial value}}
    scf.yield
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{has 2 entries in 'staticStep' for 1 dimensions}}
  scf.forall (%i) = (0) to (4) step (1, 1) {
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs 1 block arguments, not 2}}
  scf.forall (%i, %j) = (0) to (4) step (1) {
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs one operand for each dynamic entry of 'staticUpperBound'}}
  "scf.forall"() <{staticLowerBound = array<i64: 0>, staticUpperBound = array<i64: -9223372036854775808>,
                   staticStep = array<i64: 1>, operandSegmentSizes = array<i32: 0, 0, 0, 0>}> ({
  ^body(%i: index):
    scf.forall.in_parallel {
    }
  }) : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{induction variable #0 must be an index}}
  "scf.forall"() <{staticLowerBound = array<i64: 0>, staticUpperBound = array<i64: 4>,
                   staticStep = array<i64: 1>, operandSegmentSizes = array<i32: 0, 0, 0, 0>}> ({
  ^body(%i: i32):
    scf.forall.in_parallel {
    }
  }) : () -> ()
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{maps 1 dimensions, but has 2}}
  scf.forall (%i, %j) in (4, 4) {
  } {mapping = [#gpu.thread<x>]}
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{mapping #0 is not a device mapping attribute}}
  scf.forall (%i) in (4) {
  } {mapping = [0]}
  return
}

// -----

func.func @f() {
  scf.forall (%i) in (4) {
    // expected-error @+1 {{can hold only 'tensor.parallel_insert_slice', not 'arith.addi'}}
    scf.forall.in_parallel {
      %0 = arith.addi %i, %i : index
    }
  }
  return
}

// -----

func.func @f(%t: tensor<4xf32>) {
  %0 = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      // expected-error @+1 {{must insert into a shared output of its 'scf.forall'}}
      tensor.parallel_insert_slice %t into %t[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{needs as many lower bounds, upper bounds and steps}}
  scf.parallel (%i) = (%n, %n) to (%n) step (%n) {
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs at least one dimension}}
  scf.parallel () = () to () step () {
  }
  return
}

// -----

func.func @f(%n: index) {
  %zero = arith.constant 0 : index
  // expected-error @+1 {{step #0 must be positive}}
  scf.parallel (%i) = (%n) to (%n) step (%zero) {
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @+1 {{has 0 operands for 1 parent result}}
    scf.reduce
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @+1 {{needs one region for each operand}}
    "scf.reduce"(%x) : (f32) -> ()
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @+1 {{region #0 needs two arguments of type 'f32'}}
    scf.reduce(%x : f32) {
    ^body(%a: f32):
      scf.reduce.return %a : f32
    }
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @+1 {{region #0 must end with 'scf.reduce.return'}}
    scf.reduce(%x : f32) {
    ^body(%a: f32, %b: f32):
      ub.unreachable
    }
  }
  return
}

// -----

func.func @f(%n: index, %x: f32) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^body(%a: f32, %b: f32):
      // expected-error @+1 {{must return the reduced type, 'f32'}}
      scf.reduce.return %n : index
    }
  }
  return
}
