// Without bufferize-function-boundaries, signatures stay and arguments are never written.
// RUN: bufd-opt %s --one-shot-bufferize | FileCheck %s

// CHECK-LABEL: func @edit(%arg0: tensor<?xf32>, %arg1: index, %arg2: f32) -> tensor<?xf32>
// CHECK: %[[IN:.*]] = bufferization.to_buffer %arg0 read_only : tensor<?xf32> to memref<?xf32, strided<[?], offset: ?>>
// CHECK: %[[COPY:.*]] = memref.alloc
// CHECK: memref.copy %[[IN]], %[[COPY]]
// CHECK: memref.store %arg2, %[[COPY]]
// CHECK: %[[OUT:.*]] = bufferization.to_tensor %[[COPY]]
// CHECK: %[[AGAIN:.*]] = call @edit(%[[OUT]], %arg1, %arg2)
// CHECK: return %[[AGAIN]]
func.func @edit(%t: tensor<?xf32>, %i: index, %v: f32) -> tensor<?xf32> {
  %u = tensor.insert %v into %t[%i] : tensor<?xf32>
  %r = call @edit(%u, %i, %v) : (tensor<?xf32>, index, f32) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
