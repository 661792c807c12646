// An allocation that gives contents is not taken for an empty one, though a policy names its op.
// RUN: tests/ir/policies/with-policies '"ops": [{"name": "my.zeroed", "pure": true, "results": [{"name": "buffer", "buffer": "new"}]}], "policies": {"allocate": "my.zeroed"}' %s --plan-buffers | FileCheck %s

// CHECK: %[[ZEROS:.*]] = "my.zeroed"
// CHECK-NEXT: memref.copy %[[ZEROS]], %arg0
func.func @clear(%out: memref<4xf32>) {
  %zeros = "my.zeroed"() : () -> memref<4xf32>
  memref.copy %zeros, %out : memref<4xf32> to memref<4xf32>
  return
}
