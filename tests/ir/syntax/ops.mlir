// RUN: bufd-opt %s --allow-unregistered-dialect -o %t
// RUN: mlir-opt %s --allow-unregistered-dialect | diff - %t
// RUN: bufd-opt %t --allow-unregistered-dialect | diff - %t
// RUN: bufd-opt %s --allow-unregistered-dialect --mlir-print-op-generic -o %t.generic
// RUN: mlir-opt %s --allow-unregistered-dialect --mlir-print-op-generic | diff - %t.generic
// RUN: bufd-opt %t.generic --allow-unregistered-dialect | diff - %t

func.func @names(%flag: i1, %n: index) -> f32 {
  %a = arith.constant 1.0 : f32
  %b = arith.constant 2.0 : f32
  %zero = arith.constant 0 : i32
  %again = arith.constant 0 : i32
  %minus = arith.constant -1 : index
  %x, %rest:2 = "t.three"() : () -> (f32, f32, f32)
  %r = scf.if %flag -> f32 {
    %c = arith.constant 3.0 : f32
    scf.yield %c : f32
  } else {
    %c = arith.addf %rest#1, %x : f32
    scf.yield %c : f32
  }
  scf.for %i = %n to %n step %n {
    func.call @blocks(%flag) : (i1) -> ()
  }
  return %r : f32
}

func.func @blocks(%flag: i1) {
  cf.br ^define
^use(%passed: i32):
  "t.use"(%later#1, %passed) : (i32, i32) -> ()
  "t.jump"()[^end, ^end] : () -> ()
^define:
  %later:2 = "t.two"() : () -> (i32, i32)
  cf.cond_br %flag, ^use(%later#0 : i32), ^end
^dead:
  cf.br ^end
^end:
  "t.regions"() ({}, {^end:}, {^end(%inner: i1): "t.end"() : () -> ()}) : () -> ()
  return
}

// A declared property may stand among the attributes, and an undeclared one is ignored.
func.func @properties(%a: i32) {
  %0 = "arith.cmpi"(%a, %a) {predicate = 2 : i64, note} : (i32, i32) -> i1
  %1 = "arith.addi"(%a, %a) <{undeclared = 1}> : (i32, i32) -> i32
  return
}

module @empty {}
