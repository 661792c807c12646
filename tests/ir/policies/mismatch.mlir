// RUN: tests/ir/policies/with-policies '"policies": {"mismatch": ["fully-dynamic", "first"]}' %s --one-shot-bufferize | FileCheck %s --check-prefix=DYNAMIC
// RUN: tests/ir/policies/with-policies '"policies": {"mismatch": "first"}' %s --one-shot-bufferize | FileCheck %s --check-prefix=FIRST
// RUN: tests/ir/policies/with-policies '"policies": {"mismatch": "has-layout"}' %s --one-shot-bufferize | FileCheck %s --check-prefix=LAYOUT
// RUN: tests/ir/policies/with-policies '"policies": {"mismatch": {"least": "layout"}}' %s --one-shot-bufferize | FileCheck %s --check-prefix=LEAST
// RUN: tests/ir/policies/with-policies '"policies": {"mismatch": {"least": "layout", "order": ["strided<[?]$end", ""]}}' %s --one-shot-bufferize | FileCheck %s --check-prefix=ORDER
!plain = memref<4xf32>
!any = memref<4xf32, strided<[?]>>
!two = memref<4xf32, strided<[2]>>

// DYNAMIC: scf.if %arg0 -> (memref<4xf32, strided<[?], offset: ?>>)
// A layout that may not hold is reached by a copy.
// FIRST: scf.if %arg0 -> (memref<4xf32>)
// FIRST: } else {
// FIRST: memref.copy %arg2
// LAYOUT: scf.if %arg0 -> (memref<4xf32, strided<[?]>>)
// LAYOUT-NEXT: memref.cast %arg1
// LEAST: scf.if %arg0 -> (memref<4xf32, strided<[?], offset: ?>>)
// ORDER: scf.if %arg0 -> (memref<4xf32, strided<[?]>>)
func.func @one_layout(%c: i1, %a: !plain, %b: !any) -> tensor<4xf32> {
  %x = bufferization.to_tensor %a restrict : !plain to tensor<4xf32>
  %y = bufferization.to_tensor %b restrict : !any to tensor<4xf32>
  %t = scf.if %c -> tensor<4xf32> {
    scf.yield %x : tensor<4xf32>
  } else {
    scf.yield %y : tensor<4xf32>
  }
  return %t : tensor<4xf32>
}

// DYNAMIC: scf.for {{.*}} -> (memref<4xf32, strided<[?], offset: ?>>)
// FIRST: scf.for {{.*}} -> (memref<4xf32, strided<[?]>>)
// LAYOUT: scf.for {{.*}} -> (memref<4xf32, strided<[?], offset: ?>>)
// LEAST: scf.for {{.*}} -> (memref<4xf32, strided<[2]>>)
// ORDER: scf.for {{.*}} -> (memref<4xf32, strided<[?]>>)
func.func @two_layouts(%n: index, %a: !any, %b: !two) -> tensor<4xf32> {
  %x = bufferization.to_tensor %a restrict : !any to tensor<4xf32>
  %y = bufferization.to_tensor %b restrict : !two to tensor<4xf32>
  %t = scf.for %i = %n to %n step %n iter_args(%carried = %x) -> tensor<4xf32> {
    scf.yield %y : tensor<4xf32>
  }
  return %t : tensor<4xf32>
}
