// Loops that yield another buffer than they were given.
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s --implicit-check-not=memref.alloc --implicit-check-not=memref.copy
// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" | FileCheck %s --check-prefix=ALLOW
!t = tensor<4xf32>

// CHECK-LABEL: func @old_and_new
// CHECK: %[[NEXT:.*]] = memref.alloc
// CHECK: scf.for
// CHECK: scf.for {{.*}} iter_args(%[[OLD:.*]] = %
// CHECK: memref.copy %[[NEXT]], %[[OLD]]
// ALLOW-LABEL: func @old_and_new
// ALLOW: scf.for
// ALLOW: scf.for
// ALLOW-NEXT: %[[NEXT:.*]] = memref.alloc
// ALLOW-NOT: memref.copy
// ALLOW: scf.yield
func.func @old_and_new(%x: tensor<2x2xf32>, %n: index) -> tensor<2x2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %x) -> tensor<2x2xf32> {
    %s = scf.for %j = %c0 to %n step %c1 iter_args(%a = %outer) -> tensor<2x2xf32> {
      %next = linalg.transpose ins(%a : tensor<2x2xf32>) outs(%a : tensor<2x2xf32>) permutation = [1, 0]
      scf.yield %next : tensor<2x2xf32>
    }
    scf.yield %s : tensor<2x2xf32>
  }
  return %r : tensor<2x2xf32>
}

// The older value moves on before the newer one overwrites it, so no spare buffer is needed.
// CHECK-LABEL: func @shift
// CHECK: %[[SUM:.*]] = memref.alloc
// CHECK: scf.for {{.*}} iter_args(%[[A:.*]] = %arg0, %[[B:.*]] = %arg1)
// CHECK: memref.copy %[[B]], %[[A]]
// CHECK: memref.copy %[[SUM]], %[[B]]
func.func @shift(%x: !t, %y: !t, %n: index) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x, %b = %y) -> (!t, !t) {
    %e = tensor.empty() : !t
    %sum = linalg.add ins(%a, %b : !t, !t) outs(%e : !t) -> !t
    scf.yield %b, %sum : !t, !t
  }
  return %r#1 : !t
}

// CHECK-LABEL: func @while_from_a_constant
// CHECK: %[[OWN:.*]] = memref.alloc
// CHECK: memref.copy %{{.*}}, %[[OWN]]
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK: scf.while
// CHECK: memref.copy %[[NEW]], %[[OWN]]
func.func @while_from_a_constant(%c: i1, %v: f32) -> !t {
  %x = arith.constant dense<1.0> : !t
  %r = scf.while (%a = %x) : (!t) -> !t {
    scf.condition(%c) %a : !t
  } do {
  ^bb0(%a: !t):
    %new = tensor.splat %v : !t
    scf.yield %new : !t
  }
  return %r : !t
}

// A size that changes leaves no choice.
// CHECK-LABEL: func @growing
// CHECK: scf.for
// CHECK: memref.alloc(%
func.func @growing(%x: tensor<?xf32>, %n: index, %v: f32) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%a = %x) -> tensor<?xf32> {
    %new = tensor.splat %v[%i] : tensor<?xf32>
    scf.yield %new : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
