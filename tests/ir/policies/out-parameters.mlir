// RUN: tests/ir/policies/with-policies '"policies": {"allocate": "my.take", "free": "my.give"}' %s --one-shot-bufferize=bufferize-function-boundaries --buffer-results-to-out-params=hoist-dynamic-allocs --buffer-deallocation-pipeline | FileCheck %s

// The allocation that a policy chose moves to the caller, as memref.alloc does.
// CHECK: @filled(%arg0: index, %arg1: f32, %arg2: memref<?xf32>) {
// CHECK-NEXT: linalg.fill ins(%arg1 : f32) outs(%arg2
// CHECK-NEXT: return
func.func private @filled(%n: index, %x: f32) -> tensor<?xf32> {
  %t = tensor.splat %x[%n] : tensor<?xf32>
  return %t : tensor<?xf32>
}

// CHECK: %[[OUT:.*]] = "my.take"(%arg0)
// CHECK: call @filled(%arg0, %arg1, %[[OUT]])
// CHECK: "my.give"(%[[OUT]])
func.func @caller(%n: index, %x: f32, %i: index) -> f32 {
  %t = call @filled(%n, %x) : (index, f32) -> tensor<?xf32>
  %y = tensor.extract %t[%i] : tensor<?xf32>
  return %y : f32
}
