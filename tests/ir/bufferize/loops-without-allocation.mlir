// With static shapes, a loop that yields another buffer allocates before it starts, and only there.
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s
// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map" | FileCheck %s
!t = tensor<4xi32>

// CHECK-LABEL: func @swap
// CHECK-NOT: memref.alloc
// CHECK-NOT: memref.copy
// CHECK: return
func.func @swap(%x: !t, %y: !t, %n: index, %step: index) -> !t {
  %r:2 = scf.for %i = %step to %n step %step iter_args(%a = %x, %b = %y) -> (!t, !t) {
    scf.yield %b, %a : !t, !t
  }
  return %r#0 : !t
}

// CHECK-LABEL: func @in_one_arm
// CHECK: scf.for
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @in_one_arm(%x: !t, %c: i1, %v: i32, %n: index, %step: index) -> !t {
  %r = scf.for %i = %step to %n step %step iter_args(%a = %x) -> !t {
    %next = scf.if %c -> !t {
      %new = tensor.splat %v : !t
      scf.yield %new : !t
    } else {
      scf.yield %a : !t
    }
    scf.yield %next : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @affine
// CHECK: affine.for
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @affine(%x: !t) -> !t {
  %r = affine.for %i = 0 to 8 iter_args(%a = %x) -> !t {
    %e = tensor.empty() : !t
    %sum = linalg.add ins(%a, %a : !t, !t) outs(%e : !t) -> !t
    affine.yield %sum : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @before_the_condition
// CHECK: scf.while
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @before_the_condition(%x: !t, %c: i1) -> !t {
  %r = scf.while (%a = %x) : (!t) -> !t {
    %e = tensor.empty() : !t
    %sum = linalg.add ins(%a, %a : !t, !t) outs(%e : !t) -> !t
    scf.condition(%c) %sum : !t
  } do {
  ^bb0(%b: !t):
    scf.yield %b : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @one_buffer_twice
// CHECK: scf.for
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @one_buffer_twice(%x: !t, %y: !t, %v: i32, %n: index, %step: index) -> (!t, !t) {
  %r:2 = scf.for %i = %step to %n step %step iter_args(%a = %x, %b = %y) -> (!t, !t) {
    %changed = tensor.insert %v into %a[%i] : !t
    %sum = linalg.add ins(%changed, %b : !t, !t) outs(%b : !t) -> !t
    scf.yield %sum, %sum : !t, !t
  }
  return %r#0, %r#1 : !t, !t
}

// CHECK-LABEL: func @window
// CHECK: scf.for
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @window(%x: !t, %n: index, %step: index) -> !t {
  %r = scf.for %i = %step to %n step %step iter_args(%a = %x) -> !t {
    %long = tensor.concat dim(0) %a, %a : (!t, !t) -> tensor<8xi32>
    %moved = tensor.extract_slice %long[1] [4] [1] : tensor<8xi32> to !t
    scf.yield %moved : !t
  }
  return %r : !t
}

// CHECK-LABEL: func @outer_tensor
// CHECK: scf.for
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @outer_tensor(%x: !t, %y: !t, %v: i32, %n: index, %step: index) -> !t {
  %r = scf.for %i = %step to %n step %step iter_args(%a = %x) -> !t {
    %changed = tensor.insert %v into %y[%i] : !t
    scf.yield %changed : !t
  }
  return %r : !t
}
