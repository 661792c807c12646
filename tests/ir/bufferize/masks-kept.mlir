// A mask stays on tensors if the op in it does, and the other way round.
// RUN: bufd-opt %s --allow-unregistered-dialect --one-shot-bufferize="allow-unknown-ops bufferize-function-boundaries op-filter=-vector.mask" | FileCheck %s
// RUN: bufd-opt %s --allow-unregistered-dialect --one-shot-bufferize="allow-unknown-ops bufferize-function-boundaries op-filter=-vector.transfer_write" | FileCheck %s
!t = tensor<?xf32>

// CHECK-LABEL: func @known
// CHECK-NEXT: bufferization.to_tensor
// CHECK-NEXT: %[[R:.*]] = vector.mask {{.*}} -> tensor<?xf32>
// CHECK-NEXT: bufferization.to_buffer %[[R]]
func.func @known(%t: !t, %i: index, %v: vector<4xf32>, %m: vector<4xi1>) -> !t {
  %r = vector.mask %m { vector.transfer_write %v, %t[%i] : vector<4xf32>, !t } : vector<4xi1> -> !t
  return %r : !t
}

// CHECK-LABEL: func @unknown
// CHECK-NEXT: bufferization.to_tensor
// CHECK-NEXT: %[[R:.*]]:2 = vector.mask {{.*}} -> (index, tensor<?xf32>)
// CHECK-NEXT: bufferization.to_buffer %[[R]]#1
func.func @unknown(%t: !t, %m: vector<4xi1>) -> !t {
  %r:2 = vector.mask %m { "other.op"(%t) : (!t) -> (index, !t) } : vector<4xi1> -> (index, !t)
  return %r#1 : !t
}
