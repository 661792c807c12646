// RUN: tests/round-trip %s

func.func @for(%n: index, %a: i32, %x: f32) {
  scf.for %i = %n to %n step %n {
  }
  scf.for unsigned %i = %a to %a step %a : i32 {
    scf.yield
  } {note}
  %0 = scf.for %i = %n to %n step %n iter_args(%y = %x) -> f32 {
    scf.yield %y : f32
  }
  %1:2 = scf.for %i = %a to %a step %a iter_args(%y = %x, %b = %a) -> (f32, i32) : i32 {
    scf.yield {note} %y, %i : f32, i32
  }
  return
}

func.func @if(%c: i1, %x: f32) {
  scf.if %c {
  }
  scf.if %c {
    %y = arith.negf %x : f32
  } else {
  } {note}
  %0 = scf.if %c -> f32 {
    scf.yield %x : f32
  } else {
    scf.yield %x : f32
  }
  return
}

func.func @index_switch(%n: index, %x: f32) {
  scf.index_switch %n default {
  }
  scf.index_switch %n {note}
  case 0 {
    scf.yield
  }
  default {
  }
  %0:2 = scf.index_switch %n -> f32, index
  case -2 {
    %y = arith.negf %x : f32
    scf.yield %y, %n : f32, index
  }
  case 5 {
    scf.yield %x, %n : f32, index
  }
  default {
    %y = arith.addf %x, %x : f32
    scf.yield %y, %n : f32, index
  }
  return
}

func.func @while(%c: i1, %a: i32, %x: f32) {
  scf.while : () -> () {
    scf.condition(%c)
  } do {
    scf.yield
  } attributes {note}
  %0 = scf.while (%b = %a, %y = %x) : (i32, f32) -> f32 {
    scf.condition(%c) {note} %y : f32
  } do {
  ^body(%y: f32):
    scf.yield %a, %y : i32, f32
  }
  return
}

func.func @execute_region(%c: i1, %x: f32) {
  scf.execute_region no_inline {
    scf.yield
  } {note}
  %0 = scf.execute_region -> f32 {
    cf.cond_br %c, ^early, ^late(%x : f32)
  ^early:
    scf.yield %x : f32
  ^late(%y: f32):
    scf.yield %y : f32
  }
  %1:2 = scf.execute_region -> (f32, i1) no_inline {
    scf.yield %x, %c : f32, i1
  }
  return
}

func.func @forall(%n: index, %t: tensor<8xf32>, %part: tensor<1xf32>) {
  scf.forall (%i, %j) in (4, %n) {
  } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
  scf.forall (%i, %j) = (1, %n) to (%n, 9) step (2, %n) {
    scf.forall.in_parallel {
    }
  }
  %0 = scf.forall (%i) in (8) shared_outs(%out = %t) -> tensor<8xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %out[%i] [1] [1] : tensor<1xf32> into tensor<8xf32>
    } {note}
  }
  %1:2 = scf.forall (%i) = (0) to (8) step (1) shared_outs(%a = %t, %b = %t) -> (tensor<8xf32>, tensor<8xf32>) {
  }
  return
}

func.func @parallel(%n: index, %a: i32, %x: f32) {
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
  } {note}
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^add(%left: f32, %right: f32):
      %sum = arith.addf %left, %right : f32
      scf.reduce.return %sum : f32
    }
  }
  %1:2 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x, %a) -> (f32, i32) {
    scf.reduce(%x, %a : f32, i32) {
    ^first(%left: f32, %right: f32):
      scf.reduce.return %left : f32
    }, {
    ^last(%left: i32, %right: i32):
      scf.reduce.return %right {note} : i32
    } {note}
  }
  return
}
