// RUN: bufd-opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics --buffer-results-to-out-params="hoist-static-allocs hoist-dynamic-allocs add-result-attr" | FileCheck %s

// CHECK-LABEL: func private @attrs(%arg0: i32 {a.in}, %arg1: memref<4xi32> {a.out, bufferize.result}) -> (i32 {a.kept})
// CHECK-NEXT: return %arg0 : i32
func.func private @attrs(%n: i32 {a.in}) -> (memref<4xi32> {a.out}, i32 {a.kept}) {
  %m = memref.alloc() {alignment = 64} : memref<4xi32>
  return %m, %n : memref<4xi32>, i32
}
// CHECK-LABEL: func private @passes_it_on(%arg0: i32, %arg1: memref<4xi32> {bufferize.result})
// CHECK-NEXT: call @attrs(%arg0, %arg1) {arg_attrs = [{}, {a.call}]}
// CHECK-NEXT: return
func.func private @passes_it_on(%n: i32) -> memref<4xi32> {
  %m, %k = call @attrs(%n) {res_attrs = [{a.call}, {}]} : (i32) -> (memref<4xi32>, i32)
  return %m : memref<4xi32>
}
// CHECK-LABEL: func @public(%arg0: i32) -> memref<4xi32>
// CHECK-NEXT: %[[M:.*]] = memref.alloc() {alignment = 64 : i64}
// CHECK-NEXT: call @passes_it_on(%arg0, %[[M]])
// CHECK-NEXT: return %[[M]]
func.func @public(%n: i32) -> memref<4xi32> {
  %m = call @passes_it_on(%n) : (i32) -> memref<4xi32>
  return %m : memref<4xi32>
}
// CHECK: func private @declared() -> memref<4xi32>
func.func private @declared() -> memref<4xi32>
// CHECK: module @inner
// CHECK-NEXT: func private @attrs(%arg0: memref<2xi32> {bufferize.result})
module @inner {
  func.func private @attrs() -> memref<2xi32> {
    %m = "other.source"() : () -> memref<2xi32>
    return %m : memref<2xi32>
  }
}

// -----

// CHECK-LABEL: func private @freed_on_one_path(
// CHECK: memref.alloc
// CHECK: memref.copy %alloc, %arg1
// CHECK-NEXT: memref.dealloc %alloc
// CHECK: memref.dealloc %alloc
// CHECK-NEXT: return
func.func private @freed_on_one_path(%c: i1) -> memref<4xi32> {
  %a = memref.alloc() : memref<4xi32>
  cf.cond_br %c, ^keep, ^drop
^keep:
  return %a : memref<4xi32>
^drop:
  memref.dealloc %a : memref<4xi32>
  %b = memref.alloc() : memref<4xi32>
  return %b : memref<4xi32>
}

// -----

// CHECK-LABEL: func private @in_a_loop(
// CHECK: memref.alloc
// CHECK: memref.copy %alloc, %arg1
func.func private @in_a_loop(%first: memref<4xi32>) -> memref<4xi32> {
  cf.br ^loop(%first : memref<4xi32>)
^loop(%previous: memref<4xi32>):
  %next = memref.alloc() : memref<4xi32>
  %again = "other.step"(%previous, %next) : (memref<4xi32>, memref<4xi32>) -> i1
  cf.cond_br %again, ^loop(%next : memref<4xi32>), ^done
^done:
  return %next : memref<4xi32>
}

// -----

// expected-warning @below {{result 0 of @counted stays a result: no caller can work out its size}}
func.func private @counted(%count: memref<index>) -> (memref<?xi32>, memref<4xi32>) {
  // CHECK-LABEL: func private @counted(%arg0: memref<index>, %arg1: memref<4xi32> {bufferize.result}) -> memref<?xi32>
  %n = memref.load %count[] : memref<index>
  %a = memref.alloc(%n) : memref<?xi32>
  %b = memref.alloc() : memref<4xi32>
  return %a, %b : memref<?xi32>, memref<4xi32>
}
// expected-warning @below {{no caller can work out its size}}
func.func private @grows(%start: memref<?xi32>, %n: index) -> memref<?xi32> {
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%m = %start) -> memref<?xi32> {
    %next = memref.alloc(%i) : memref<?xi32>
    scf.yield %next : memref<?xi32>
  }
  return %r : memref<?xi32>
}
// expected-warning @below {{the function is used other than by calls}}
func.func private @pointed_at() -> memref<4xi32> {
  // expected-note @below {{it is used here}}
  %f = func.constant @pointed_at : () -> memref<4xi32>
  %m = func.call_indirect %f() : () -> memref<4xi32>
  return %m : memref<4xi32>
}
// expected-warning @below {{no buffer with its layout can be allocated}}
func.func private @backwards() -> memref<4xi32, strided<[-1], offset: 2>> {
  %m = "other.source"() : () -> memref<4xi32, strided<[-1], offset: 2>>
  return %m : memref<4xi32, strided<[-1], offset: 2>>
}

// -----

// expected-warning @below {{it may share memory that changes after a call}}
func.func private @half(%m: memref<4xi32>) -> memref<2xi32, strided<[1]>> {
  %v = memref.subview %m[0] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1]>>
  return %v : memref<2xi32, strided<[1]>>
}
// CHECK-LABEL: func @writes_through_a_view(
// CHECK-NEXT: call @half(%arg0)
func.func @writes_through_a_view(%m: memref<4xi32>, %i: index, %x: i32) {
  %v = call @half(%m) : (memref<4xi32>) -> memref<2xi32, strided<[1]>>
  memref.store %x, %v[%i] : memref<2xi32, strided<[1]>>
  return
}

// -----

memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]>
// expected-warning @below {{callers would not free this one}}
func.func private @lends() -> memref<2xi32> {
  %m = memref.get_global @table : memref<2xi32>
  return %m : memref<2xi32>
}
// CHECK-LABEL: func private @ensures_ownership(
// CHECK: scf.if
// CHECK: %[[OWN:.*]] = scf.if
// CHECK: memref.copy %[[OWN]], %arg2
// CHECK-NEXT: memref.dealloc %[[OWN]]
func.func private @ensures_ownership(%lent: memref<2xi32>, %owned: i1) -> memref<2xi32> {
  %m = scf.if %owned -> memref<2xi32> {
    %new = memref.alloc() : memref<2xi32>
    scf.yield %new : memref<2xi32>
  } else {
    scf.yield %lent : memref<2xi32>
  }
  %own = scf.if %owned -> memref<2xi32> {
    scf.yield %m : memref<2xi32>
  } else {
    %copy = bufferization.clone %m : memref<2xi32> to memref<2xi32>
    scf.yield %copy : memref<2xi32>
  } {bufd.owned}
  return %own : memref<2xi32>
}
func.func @frees(%c: i1) {
  %lent = call @lends() : () -> memref<2xi32>
  %m = call @ensures_ownership(%lent, %c) : (memref<2xi32>, i1) -> memref<2xi32>
  memref.dealloc %m : memref<2xi32>
  return
}
