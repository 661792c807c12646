// Results that lie in buffers which the program has not made for them.
// RUN: bufd-opt %s --dialect-file=tests/ir/described/other-buffers.json --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s --implicit-check-not=memref.copy

!t = tensor<4xi32>
!m = memref<4xi32>

memref.global "private" @table : !m = dense<5>
ml_program.global private mutable @weights(dense<5> : !t) : !t

// CHECK-LABEL: @written_as_a_buffer
// CHECK: memref.copy
// CHECK-NEXT: "d.either"
func.func @written_as_a_buffer(%k: i32, %i: index) {
  %t = arith.constant dense<1> : !t
  %m = "d.either"(%t) : (!t) -> !m
  memref.store %k, %m[%i] : !m
  return
}

// CHECK-LABEL: @may_be_in_the_box
// CHECK: %[[RESULT:.*]] = "d.either"
// CHECK: memref.copy %[[RESULT]]
// CHECK: memref.dealloc
func.func @may_be_in_the_box(%t: !t, %i: index) -> i32 {
  %m = memref.alloc() : !m
  %box = memref.alloca() : memref<!m>
  memref.store %m, %box[] : memref<!m>
  %r = "d.either"(%t, %box) : (!t, memref<!m>) -> !t
  memref.dealloc %m : !m
  %x = tensor.extract %r[%i] : !t
  return %x : i32
}

// CHECK-LABEL: @may_be_a_global
// CHECK: %[[RESULT:.*]] = "d.either"
// CHECK: memref.copy %[[RESULT]]
// CHECK: memref.store
func.func @may_be_a_global(%t: !t, %k: i32, %i: index) -> i32 {
  %r = "d.either"(%t) : (!t) -> !t
  %table = memref.get_global @table : !m
  memref.store %k, %table[%i] : !m
  %x = tensor.extract %r[%i] : !t
  return %x : i32
}

// CHECK-LABEL: @may_be_a_tensor_global
// CHECK: %[[RESULT:.*]] = "d.either"
// CHECK: memref.copy %[[RESULT]]
// CHECK: memref.copy %arg0
func.func @may_be_a_tensor_global(%t: !t, %i: index) -> i32 {
  %r = "d.either"(%t) : (!t) -> !t
  ml_program.global_store @weights = %t : !t
  %x = tensor.extract %r[%i] : !t
  return %x : i32
}

// CHECK-LABEL: @written(
// CHECK: %[[RESULT:.*]] = "d.either"
// CHECK: memref.copy %[[RESULT]]
func.func @written(%t: !t, %k: i32, %i: index) -> !t {
  %r = "d.either"(%t) : (!t) -> !t
  %s = tensor.insert %k into %r[%i] : !t
  return %s : !t
}

// CHECK-LABEL: @only_read
func.func @only_read(%t: !t, %i: index) -> i32 {
  %r = "d.either"(%t) : (!t) -> !t
  %x = tensor.extract %r[%i] : !t
  return %x : i32
}

// CHECK-LABEL: @state_is_not_freed
// CHECK-NOT: memref.dealloc
// CHECK: return
func.func @state_is_not_freed() {
  %state = "d.state"() : () -> !t
  bufferization.dealloc_tensor %state : !t
  return
}

// CHECK-LABEL: @state(
func.func private @state() -> !t {
  %state = "d.state"() : () -> !t
  return %state : !t
}

// CHECK-LABEL: @state_is_written
// CHECK: %[[STATE:.*]] = call @state
// CHECK: memref.store %{{.*}}, %[[STATE]]
func.func @state_is_written(%k: i32, %i: index) -> i32 {
  %state = call @state() : () -> !t
  %new = tensor.insert %k into %state[%i] : !t
  %x = tensor.extract %new[%i] : !t
  return %x : i32
}

// CHECK-LABEL: @state_is_not_consumed
// CHECK: memref.copy %{{.*}}, %[[COPY:[a-z_0-9]*]]
// CHECK: "d.consume"(%[[COPY]])
func.func @state_is_not_consumed() {
  %state = call @state() : () -> !t
  "d.consume"(%state) : (!t) -> ()
  return
}

// CHECK-LABEL: @carried_state_is_not_consumed
// CHECK: memref.copy
// CHECK: "d.consume"
func.func @carried_state_is_not_consumed(%k: i32, %n: index) {
  %first = tensor.splat %k : !t
  %last = affine.for %i = 0 to %n iter_args(%unused = %first) -> !t {
    %state = func.call @state() : () -> !t
    affine.yield %state : !t
  }
  "d.consume"(%last) : (!t) -> ()
  return
}
