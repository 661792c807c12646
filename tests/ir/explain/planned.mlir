// A copy that plan-buffers removes gets no remark and no advice, and an arena gets one remark.
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries --explain 2>&1 > /dev/null | FileCheck %s --check-prefix=BEFORE
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries --plan-buffers --explain 2>&1 > /dev/null | FileCheck %s --check-prefix=PLANNED --implicit-check-not='remark: copies' --implicit-check-not='avoid the copy'
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries --plan-buffers=arena --explain 2>&1 > /dev/null | FileCheck %s --check-prefix=ARENA --implicit-check-not=remark:

// BEFORE: remark: copies 64 bytes {{.*}} [conflict]
// BEFORE: note: to avoid the copy, repeat this op before each write
// PLANNED-COUNT-2: remark: allocates 64 bytes
// ARENA: remark: allocates 128 bytes (memref<128xi8>), because it is an arena that holds 2 buffers [arena]
!t = tensor<4x4xf32>
func.func @f(%t: !t, %i: index) -> f32 {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !t
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !t) -> !t
  %square = linalg.matmul ins(%t, %t : !t, !t) outs(%zeros : !t) -> !t
  %cube = linalg.matmul ins(%square, %t : !t, !t) outs(%zeros : !t) -> !t
  %e = tensor.extract %cube[%i, %i] : !t
  return %e : f32
}
