// RUN: bufd-opt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect

func.func @later_in_the_block(%a: f32) {
  // expected-error @below {{operand #0 is used where its definition does not dominate}}
  %0 = arith.negf %1 : f32
  // expected-note @below {{the operand is defined here}}
  %1 = arith.negf %a : f32
  return
}

// -----

func.func @own_result() {
  // expected-note @below {{the operand is defined here}}
  %0 = scf.execute_region -> f32 {
    // expected-error @below {{operand #0 is used where its definition does not dominate}}
    scf.yield %0 : f32
  }
  return
}

// -----

func.func @one_branch(%c: i1, %a: f32) -> f32 {
  cf.cond_br %c, ^then, ^join
^then:
  // expected-note @below {{the operand is defined here}}
  %0 = arith.negf %a : f32
  cf.br ^join
^join:
  // expected-error @below {{operand #0 is used where its definition does not dominate}}
  return %0 : f32
}

// -----

// expected-note @below {{the operand is defined here}}
%0 = arith.constant 0 : i32
"func.func"() <{sym_name = "isolated", function_type = () -> i32}> ({
  // expected-error @below {{is not defined in a region around it, up to 'func.func'}}
  func.return %0 : i32
}) : () -> ()

// -----

// Order is free in a module, in an unknown op's only block, and in a block that never runs.
%0 = arith.negf %0 : f32
func.func @f() {
  "test.graph"() ({
    %1 = arith.negf %2 : f32
    %2 = arith.negf %1 : f32
  }) : () -> ()
  return
^never:
  %3 = arith.negf %3 : f32
  "test.maybe_a_terminator"() : () -> ()
}

// -----

"test.two_blocks"() ({
  // expected-error @below {{operand #0 is used where its definition does not dominate}}
  %0 = arith.negf %1 : f32
  "test.jump"()[^next] : () -> ()
^next:
  // expected-note @below {{the operand is defined here}}
  %1 = arith.constant 0.0 : f32
  "test.end"() : () -> ()
}) : () -> ()

// -----

"test.loop"() ({
^entry:
  // expected-error @below {{successor #0 is the entry block}}
  cf.br ^entry
}) : () -> ()

// -----

func.func @f() {
  // expected-error @below {{passes 0 values to successor #0, which takes 1}}
  cf.br ^next
^next(%a: i32):
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @below {{passes 'i1' as argument #0 of successor #1, which is 'i32'}}
  cf.cond_br %c, ^first, ^second(%c : i1)
^first:
  return
^second(%a: i32):
  return
}

// -----

func.func @own_result_in_a_block_that_never_runs(%a: f32) {
  // expected-note @below {{the operand is defined here}}
  %0 = scf.execute_region -> f32 {
    scf.yield %a : f32
  ^never:
    // expected-error @below {{operand #0 is used where its definition does not dominate}}
    scf.yield %0 : f32
  }
  return
}
