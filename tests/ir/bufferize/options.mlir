// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries" | FileCheck %s --check-prefixes=UP,PRIVATE
// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries analysis-heuristic=top-down" | FileCheck %s --check-prefix=DOWN
// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries analysis-heuristic=bottom-up-from-terminators" | FileCheck %s --check-prefix=DOWN
// RUN: for s in 1 2 3 4 5 6 7 8; do bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries analysis-heuristic=fuzzer analysis-fuzzer-seed=$s" | cksum || exit; done >%t
// RUN: sort -u %t | wc -l | not grep -x 1
// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries copy-before-write buffer-alignment=16" | FileCheck %s --check-prefix=COPY
// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries no-analysis-func-filter=edit buffer-alignment=16" | FileCheck %s --check-prefixes=UP,COPY
// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries check-parallel-regions=false" | FileCheck %s --check-prefix=RACY
// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=fully-dynamic-layout-map use-encoding-for-memory-space" | FileCheck %s --check-prefix=SPACE
// RUN: bufd-opt %s --one-shot-bufferize="dialect-filter=linalg unknown-type-conversion=identity-layout-map" | FileCheck %s --check-prefix=LINALG
// RUN: bufd-opt %s --one-shot-bufferize="op-filter=linalg.fill unknown-type-conversion=identity-layout-map" | FileCheck %s --check-prefix=LINALG
// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries op-filter=-tensor.insert" | FileCheck %s --check-prefix=DENY
// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries test-analysis-only print-conflicts dump-alias-sets" | FileCheck %s --check-prefix=NOTES
// RUN: not bufd-opt %s --one-shot-bufferize=must-infer-memory-space 2>&1 | grep "error: could not infer memory space"
// RUN: not bufd-opt %s --one-shot-bufferize=unknown-type-conversion=infer-layout-map 2>&1 | grep "'infer-layout-map' is not a valid value"
// RUN: not bufd-opt %s --one-shot-bufferize=print-conflicts 2>&1 | grep "requires 'test-analysis-only'"
// RUN: not bufd-opt %s --one-shot-bufferize=buffer-alignment=3 2>&1 | grep "power of two"
// RUN: not bufd-opt %s --one-shot-bufferize=op-filter=tensor.insrt 2>&1 | grep "'tensor.insrt', which is no op"
!t = tensor<4xf32>

// Whichever fill is decided first gets the argument.
// UP-LABEL: func @two_fills
// UP: linalg.fill {{.*}} outs(%alloc
// UP: linalg.fill {{.*}} outs(%arg0
// DOWN-LABEL: func @two_fills
// DOWN: linalg.fill {{.*}} outs(%arg0
// DOWN: linalg.fill {{.*}} outs(%alloc
// LINALG-LABEL: func @two_fills(%arg0: tensor<4xf32>
// LINALG: linalg.fill {{.*}} outs(%alloc{{.*}} : memref<4xf32>)
// LINALG: tensor.extract
// NOTES-LABEL: func @two_fills(%arg0: tensor<4xf32> {bufferization.access = "write"}
// NOTES: linalg.fill {"C_0[DEF: result 0]", __inplace_operands_attr__ = ["none", "false"], __opresult_alias_set_attr__ = {{\[}}["%0"]]}
// NOTES: linalg.fill {"C_0[CONFL-WRITE: 1]", __inplace_operands_attr__ = ["none", "true"], __opresult_alias_set_attr__ = {{\[}}["%1", "%arg0"]]}
// NOTES: return {"C_0[READ: 0]", __equivalent_func_args__ = [-1, -1]
func.func @two_fills(%t: !t, %v: f32, %i: index) -> (!t, f32) {
  %a = linalg.fill ins(%v : f32) outs(%t : !t) -> !t
  %b = linalg.fill ins(%v : f32) outs(%t : !t) -> !t
  %e = tensor.extract %b[%i] : !t
  return %a, %e : !t, f32
}

// COPY-LABEL: func @edit
// COPY: memref.alloc() {alignment = 16 : i64}
// COPY: memref.copy
// DENY-LABEL: func @edit(%arg0: memref<4xf32
// DENY: tensor.insert
// SPACE-LABEL: func @edit(%arg0: memref<4xf32, strided<[?], offset: ?>, 3>, {{.*}} -> memref<4xf32, strided<[?], offset: ?>, 3>
// NOTES-LABEL: func @edit
// NOTES: return {__equivalent_func_args__ = [0]
func.func @edit(%t: tensor<4xf32, 3>, %v: f32, %i: index) -> tensor<4xf32, 3> {
  %r = tensor.insert %v into %t[%i] : tensor<4xf32, 3>
  return %r : tensor<4xf32, 3>
}

// PRIVATE-LABEL: func @shared_scratch
// PRIVATE: scf.forall
// PRIVATE-NEXT: memref.alloc
// RACY-LABEL: func @shared_scratch
// RACY: memref.alloc
// RACY-NEXT: scf.forall
func.func @shared_scratch(%v: f32) {
  %e = tensor.empty() : !t
  scf.forall (%i) in (4) {
    %f = linalg.fill ins(%v : f32) outs(%e : !t) -> !t
    %x = tensor.extract %f[%i] : !t
    vector.print %x : f32
  }
  return
}
