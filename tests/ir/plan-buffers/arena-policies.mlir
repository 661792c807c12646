// The arena is made and freed by the ops that a policy names. A buffer that the policy gives
// another op than it gives to bytes stays apart.
// RUN: tests/ir/policies/with-policies '"policies": {"allocate": [{"when": {"element": "f64"}, "op": "my.wide"}, {"op": "my.take"}], "free": "my.give"}' %s --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline --plan-buffers=arena | FileCheck %s

// CHECK: %[[ARENA:.*]] = "my.take"() : () -> memref<{{[0-9]+}}xi8>
// CHECK-COUNT-2: memref.view %[[ARENA]]
// CHECK: "my.give"(%[[ARENA]])
// CHECK: %[[WIDE:.*]] = "my.wide"() : () -> memref<2xf64>
// CHECK: "my.give"(%[[WIDE]])
func.func @f(%x: f32, %y: f64, %i: index) -> (f32, f32, f64) {
  %a = tensor.from_elements %x, %x : tensor<2xf32>
  %b = tensor.from_elements %x, %x, %x : tensor<3xf32>
  %0 = tensor.extract %a[%i] : tensor<2xf32>
  %1 = tensor.extract %b[%i] : tensor<3xf32>
  %c = tensor.from_elements %y, %y : tensor<2xf64>
  %2 = tensor.extract %c[%i] : tensor<2xf64>
  return %0, %1, %2 : f32, f32, f64
}
