// Nested modules, a function as the root, and what must stay on tensors together.
// RUN: bufd-opt %s --allow-unregistered-dialect --one-shot-bufferize="bufferize-function-boundaries allow-unknown-ops" | FileCheck %s --check-prefixes=CHECK,ALL
// RUN: bufd-opt %s --allow-unregistered-dialect -p 'builtin.module(builtin.module(func.func(one-shot-bufferize{bufferize-function-boundaries allow-unknown-ops})))' | FileCheck %s --check-prefixes=CHECK,EACH
// RUN: bufd-opt %s --allow-unregistered-dialect --one-shot-bufferize="bufferize-function-boundaries allow-unknown-ops op-filter=-ml_program.global_load" | FileCheck %s --check-prefixes=CHECK,EACH
!t = tensor<2xf32>
module @outer {
  // CHECK: module @inner
  module @inner {
    // CHECK-NEXT: memref.global "private" constant @__constant_2xf32
    // ALL: memref.global "private" @g
    // EACH: ml_program.global private mutable @g
    ml_program.global private mutable @g(dense<0.0> : !t) : !t

    // CHECK: func @f(%arg0: memref<2xf32, strided<[?], offset: ?>>) -> (memref<2xf32>,
    // ALL: memref.get_global @g
    // EACH: ml_program.global_load @g
    // CHECK: "other.op"(%{{.*}}) : (tensor<2xf32>) -> tensor<2xf32>
    func.func @f(%t: !t) -> (!t, !t) {
      %c = arith.constant dense<1.0> : !t
      %g = ml_program.global_load @g : !t
      %u = "other.op"(%g) : (!t) -> !t
      return %c, %u : !t, !t
    }

    // CHECK: func @addressed(%arg0: tensor<2xf32>) -> tensor<2xf32>
    func.func @addressed(%t: !t) -> !t {
      %f = func.constant @addressed : (!t) -> !t
      %r = func.call_indirect %f(%t) : (!t) -> !t
      return %r : !t
    }
  }
}
