// RUN: tests/ir/policies/with-policies '"policies": {"mismatch": {"least": "memory_space", "order": ["2", "1"]}, "cast": "my.cast", "layouts": ["#my.tiled"], "copy": [{"from": {"memory_space": "2"}, "op": "my.wrong"}, {"to": {"memory_space": "$bank"}, "op": "my.dma", "attributes": "{from = $memory_space, to = $bank}"}]}' %s --one-shot-bufferize | FileCheck %s
// RUN: not tests/ir/policies/with-policies '"policies": {"layouts": ["#my.tiled"]}' %s --one-shot-bufferize 2>&1 | FileCheck %s --check-prefix=UNDECIDED
!far = memref<4xf32, #my.tiled, 1>
!near = memref<4xf32, 2>

// The loser is copied, since no cast changes a memory space.
// CHECK: %[[NEW:.*]] = memref.alloc() {{.*}} : memref<4xf32, 2>
// CHECK: "my.dma"(%arg1, %[[NEW]]) {from = 1 : i64, to = 2 : i64}
// CHECK: arith.select %arg0, %[[NEW]], %arg2
// UNDECIDED: error: inconsistent memory spaces
func.func @choose(%c: i1, %a: !far, %b: !near) -> tensor<4xf32> {
  %x = bufferization.to_tensor %a restrict : !far to tensor<4xf32>
  %y = bufferization.to_tensor %b restrict : !near to tensor<4xf32>
  %t = arith.select %c, %x, %y : tensor<4xf32>
  return %t : tensor<4xf32>
}
