// A peak that cannot be bounded fails any budget, at the op that is to blame and only there.
// RUN: bufd-opt %s --allow-unregistered-dialect --max-peak-bytes=999999 --verify-diagnostics
// RUN: bufd-opt %s --allow-unregistered-dialect --stats --stats-json=%t -o /dev/null 2>&1 | FileCheck %s --check-prefix=TABLE
// RUN: jq -r '.functions[] | "\(.name) \(.unproven.cause)"' %t | FileCheck %s --match-full-lines
// RUN: not bufd-opt %s --allow-unregistered-dialect --max-peak-bytes=999999 --report=%t.html; FileCheck %s --check-prefix=PAGE <%t.html
// RUN: not bufd-opt %s --allow-unregistered-dialect --max-copies=9 2>&1 | FileCheck %s --check-prefix=COPIES --implicit-check-not=error:

func.func private @make_any() -> memref<?xi8>
func.func private @register(() -> ())

// PAGE: Not shown to hold:
// PAGE-SAME: the size of this buffer is not known

// CHECK: dynamic unknown-size
func.func @dynamic(%n: index) {
  // expected-error @below {{the budget of 999999 (--max-peak-bytes) cannot be shown to hold for @dynamic: the size of this buffer is not known}}
  %a = memref.alloc(%n) : memref<?xi8>
  memref.dealloc %a : memref<?xi8>
  return
}

// CHECK-NEXT: calls_dynamic unknown-size
// TABLE: 0 >=0 >=0 @calls_dynamic (unproven: unknown-size)
func.func @calls_dynamic(%n: index) {
  call @dynamic(%n) : (index) -> ()
  return
}

// CHECK-NEXT: dynamic_result unknown-size
func.func @dynamic_result() {
  // expected-error @below {{the size of this buffer is not known}}
  %a = call @make_any() : () -> memref<?xi8>
  return
}

// CHECK-NEXT: tensors tensors
// COPIES: error: the budget of 9 (--max-copies) cannot be shown to hold for @tensors
func.func @tensors() {
  // expected-error @below {{this op is still on tensors}}
  %t = tensor.empty() : tensor<2xi8>
  return
}

// CHECK-NEXT: writes_a_tensor tensors
// COPIES: error: the budget of 9 (--max-copies) cannot be shown to hold for @writes_a_tensor
func.func @writes_a_tensor(%t: tensor<2xi8>) -> memref<2xi8> {
  // expected-error @below {{this op is still on tensors}}
  %a = bufferization.to_buffer %t : tensor<2xi8> to memref<2xi8>
  return %a : memref<2xi8>
}

// CHECK-NEXT: takes_a_tensor tensors
// COPIES: error: the budget of 9 (--max-copies) cannot be shown to hold for @takes_a_tensor
func.func private @update(tensor<2xi8>)
func.func @takes_a_tensor(%t: tensor<2xi8>) {
  // expected-error @below {{this op is still on tensors}}
  call @update(%t) : (tensor<2xi8>) -> ()
  call @update(%t) : (tensor<2xi8>) -> ()
  return
}

// CHECK-NEXT: tensors_at_the_edge null
func.func @tensors_at_the_edge(%t: tensor<2xi8>) -> tensor<2xi8> {
  %a = bufferization.to_buffer %t read_only : tensor<2xi8> to memref<2xi8>
  %r = bufferization.to_tensor %a : memref<2xi8> to tensor<2xi8>
  return %r : tensor<2xi8>
}

// CHECK-NEXT: sometimes_freed loop
func.func @sometimes_freed(%c: i1) {
  cf.br ^loop
^loop:
  // expected-error @below {{this allocates in a loop, and not every path is seen to free that}}
  %a = memref.alloc() : memref<8xi8>
  cf.cond_br %c, ^loop, ^free
^free:
  memref.dealloc %a : memref<8xi8>
  return
}

// CHECK-NEXT: wrong_flag loop
func.func @wrong_flag(%init: memref<8xi8>, %c: i1) {
  %false = arith.constant false
  %r:2 = affine.for %i = 0 to 9 iter_args(%old = %init, %owned = %false) -> (memref<8xi8>, i1) {
    // expected-error @below {{this allocates in a loop}}
    %new = memref.alloc() : memref<8xi8>
    scf.if %owned {
      memref.dealloc %old : memref<8xi8>
    }
    affine.yield %new, %c : memref<8xi8>, i1
  }
  scf.if %r#1 {
    memref.dealloc %r#0 : memref<8xi8>
  }
  return
}

// CHECK-NEXT: leaves null
func.func @leaves() {
  %a = memref.alloc() : memref<8xi8>
  return
}

// CHECK-NEXT: leaves_in_a_loop loop
func.func @leaves_in_a_loop() {
  affine.for %i = 0 to 9 {
    // expected-error @below {{this allocates in a loop}}
    func.call @leaves() : () -> ()
  }
  return
}

// CHECK-NEXT: stack stack-in-loop
func.func @stack() {
  affine.for %i = 0 to 9 {
    // expected-error @below {{on the stack in a loop}}
    %a = memref.alloca() : memref<8xi8>
  }
  return
}

// CHECK-NEXT: parallel parallel
func.func @parallel() {
  scf.forall (%i) in (9) {
    // expected-error @below {{may run many times at once}}
    %a = memref.alloc() : memref<8xi8>
    memref.dealloc %a : memref<8xi8>
  }
  return
}

// CHECK-NEXT: task parallel
func.func @task() {
  "x.spawn"() ({
    // expected-error @below {{may run many times at once}}
    func.call @leaves() : () -> ()
    "x.end"() : () -> ()
  }) : () -> ()
  return
}

// CHECK-NEXT: recursive recursion
func.func @recursive(%c: i1) {
  %a = memref.alloc() : memref<8xi8>
  scf.if %c {
    // expected-error @below {{this call is recursive}}
    func.call @recursive(%c) : (i1) -> ()
  }
  memref.dealloc %a : memref<8xi8>
  return
}

// CHECK-NEXT: recursive_by_address recursion
func.func @recursive_by_address(%x: f32) {
  %a = memref.alloca() : memref<8xi8>
  %f = constant @recursive_by_address : (f32) -> ()
  %h = scf.execute_region -> ((f32) -> ()) {
    scf.yield %f : (f32) -> ()
  }
  // expected-error @below {{this call is recursive}}
  call_indirect %h(%x) : (f32) -> ()
  return
}

// CHECK-NEXT: unknown_allocator unknown-op
func.func @unknown_allocator() {
  // expected-error @below {{this op gives a buffer, and no description says where from}}
  %a = "x.alloc"() : () -> memref<8xi8>
  return
}

// CHECK-NEXT: callback callback
func.func @callback() {
  %f = constant @leaves : () -> ()
  // expected-error @below {{this lets unknown code run a function that allocates}}
  call @register(%f) : (() -> ()) -> ()
  return
}

// CHECK-NEXT: unknown_call callback
func.func @unknown_call() {
  // expected-error @below {{this lets unknown code run a function that allocates}}
  "x.call"() {callee = @leaves} : () -> ()
  return
}
