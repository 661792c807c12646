// A task may load the global until a described op waits for it, so the update cannot be in place.
// RUN: bufd-opt %s --dialect-file=tests/ir/safety/effects.json --allow-unregistered-dialect --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s

ml_program.global private mutable @cache(dense<0> : tensor<4xi32>) : tensor<4xi32>

// CHECK-LABEL: func.func @waits_before_the_store(
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK: memref.store %{{.*}}, %[[NEW]]
// CHECK: fx.sync
// CHECK: memref.copy %[[NEW]]
func.func @waits_before_the_store(%x: i32, %i: index) {
  %old = ml_program.global_load @cache : tensor<4xi32>
  %new = tensor.insert %x into %old[%i] : tensor<4xi32>
  "fx.sync"() : () -> ()
  ml_program.global_store @cache = %new : tensor<4xi32>
  return
}

// CHECK-LABEL: func.func @waits_before_the_update(
// CHECK-NOT: memref.copy
// CHECK: return
func.func @waits_before_the_update(%x: i32, %i: index) {
  %old = ml_program.global_load @cache : tensor<4xi32>
  "fx.sync"() : () -> ()
  %new = tensor.insert %x into %old[%i] : tensor<4xi32>
  ml_program.global_store @cache = %new : tensor<4xi32>
  return
}

// CHECK-LABEL: func.func @takes_a_lock(
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK: memref.atomic_rmw
// CHECK: memref.copy %[[NEW]]
func.func @takes_a_lock(%x: i32, %i: index, %lock: memref<i32>) {
  %old = ml_program.global_load @cache : tensor<4xi32>
  %new = tensor.insert %x into %old[%i] : tensor<4xi32>
  %was = memref.atomic_rmw assign %x, %lock[] : (i32, memref<i32>) -> i32
  ml_program.global_store @cache = %new : tensor<4xi32>
  return
}
