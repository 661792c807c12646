// Deallocation has nothing to free here, yet the allocation that is copied out must not leak.
// RUN: bufd-opt %s --buffer-deallocation-pipeline --buffer-results-to-out-params=modify-public-functions | FileCheck %s
// RUN: bufd-opt %s --pass-pipeline='builtin.module(func.func(ownership-based-buffer-deallocation),buffer-results-to-out-params{only=make})' | FileCheck %s
// RUN: bufd-opt %s --buffer-results-to-out-params=modify-public-functions | FileCheck %s --check-prefix=BEFORE

// CHECK: %[[M:.*]] = memref.alloc
// CHECK: memref.copy %[[M]], %arg1
// CHECK-NEXT: memref.dealloc %[[M]]
// BEFORE: memref.copy
// BEFORE-NEXT: return
func.func @make(%v: f32) -> memref<4xf32> {
  %m = memref.alloc() : memref<4xf32>
  linalg.fill ins(%v : f32) outs(%m : memref<4xf32>)
  return %m : memref<4xf32>
}
