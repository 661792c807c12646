// A dialect's own types in calls, loops, blocks, out-parameters and deallocation.
// RUN: bufd-opt %s --dialect-file=tests/ir/policies/tiles.json --one-shot-bufferize=bufferize-function-boundaries --buffer-results-to-out-params --buffer-deallocation-pipeline | FileCheck %s --implicit-check-not=tile.value --implicit-check-not=tile.copy --implicit-check-not=tile.delete

!t = !tile.value<4>

// CHECK-LABEL: @make(
// CHECK-SAME: %arg0: !tile.ref<4>) {
// CHECK: "tile.copy"(%0, %arg0)
// CHECK: "tile.delete"(%0)
func.func private @make() -> !t {
  %0 = "tile.zero"() : () -> !t
  return %0 : !t
}

// CHECK-LABEL: @advance(
// CHECK: "tile.step"(%arg0)
// CHECK: "tile.copy"(%arg0, %arg1)
func.func private @advance(%t: !t) -> !t {
  %0 = "tile.step"(%t) : (!t) -> !t
  return %0 : !t
}

// CHECK-LABEL: @calls(
// CHECK: call @make(%0)
// CHECK: "tile.copy"(%0, %1)
// CHECK: call @advance(%1, %2)
// CHECK: "tile.delete"(%2)
// CHECK: "tile.show"(%0)
// CHECK: "tile.delete"(%0)
// CHECK: "tile.show"(%1)
// CHECK: "tile.delete"(%1)
func.func @calls() {
  %0 = call @make() : () -> !t
  %1 = call @advance(%0) : (!t) -> !t
  "tile.show"(%0) : (!t) -> ()
  "tile.show"(%1) : (!t) -> ()
  return
}

// CHECK-LABEL: @loop(
// CHECK: "tile.copy"(%arg0, %0)
// CHECK: iter_args(%arg3 = %0) -> (!tile.ref<4>)
// CHECK: "tile.show"(%1)
// CHECK: "tile.delete"(%0)
func.func @loop(%t: !t, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> !t {
    %1 = "tile.step"(%a) : (!t) -> !t
    scf.yield %1 : !t
  }
  "tile.show"(%t) : (!t) -> ()
  "tile.show"(%0) : (!t) -> ()
  return
}

// CHECK-LABEL: @loop_of_new_buffers(
// CHECK: "tile.show"(%arg3)
// CHECK: "tile.copy"(%1, %arg3)
// CHECK: "tile.delete"(%1)
// CHECK: scf.yield %arg3
func.func @loop_of_new_buffers(%t: !t, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> !t {
    %1 = "tile.zero"() : () -> !t
    "tile.show"(%a) : (!t) -> ()
    scf.yield %1 : !t
  }
  "tile.show"(%0) : (!t) -> ()
  return
}

// CHECK-LABEL: @while(
// CHECK: scf.while (%arg2 = %arg0) : (!tile.ref<4>) -> !tile.ref<4>
// CHECK: "tile.step"(%arg2)
func.func @while(%t: !t, %c: i1) {
  %0 = scf.while (%a = %t) : (!t) -> !t {
    scf.condition(%c) %a : !t
  } do {
  ^bb0(%b: !t):
    %1 = "tile.step"(%b) : (!t) -> !t
    scf.yield %1 : !t
  }
  "tile.show"(%0) : (!t) -> ()
  return
}

// CHECK-LABEL: @blocks(
// CHECK: (%[[TILE:[0-9]+]]: !tile.ref<4>, %[[OWNED:.*]]: i1):
// CHECK: scf.if %[[OWNED]]
// CHECK: "tile.delete"(%[[TILE]])
func.func @blocks(%t: !t, %c: i1) {
  cf.cond_br %c, ^join(%t : !t), ^new
^new:
  %0 = "tile.zero"() : () -> !t
  cf.br ^join(%0 : !t)
^join(%1: !t):
  "tile.show"(%1) : (!t) -> ()
  return
}

// CHECK-LABEL: @select(
// CHECK: "tile.address"
// CHECK: scf.if
// CHECK: "tile.delete"(%0)
// CHECK: scf.if
// CHECK: "tile.delete"(%1)
func.func @select(%c: i1) -> !t {
  %0 = "tile.zero"() : () -> !t
  %1 = "tile.zero"() : () -> !t
  %2 = arith.select %c, %0, %1 : !t
  return %2 : !t
}

// CHECK-LABEL: @either(
// CHECK: "tile.copy"(%0#0, %arg2)
// CHECK: scf.if %0#1
// CHECK: "tile.delete"(%0#0)
func.func private @either(%t: !t, %c: i1) -> !t {
  %0 = scf.if %c -> !t {
    scf.yield %t : !t
  } else {
    %1 = "tile.zero"() : () -> !t
    scf.yield %1 : !t
  }
  return %0 : !t
}
