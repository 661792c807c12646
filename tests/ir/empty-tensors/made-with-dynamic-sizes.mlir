// The module has no tensor.empty, and the offset is computed after the branch.
// RUN: bufd-opt %s --eliminate-empty-tensors --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=memref.alloc

!t = tensor<?x8xf32>

// CHECK: linalg.fill
// CHECK: linalg.fill
// CHECK: memref.copy %arg1
func.func @tiles(%all: !t, %source: !t, %n: index, %high: index, %p: i1, %zero: f32) -> !t {
  %r = scf.forall (%i) in (4) shared_outs(%o = %all) -> !t {
    %tile = scf.if %p -> !t {
      %blank = tensor.splat %zero[%n] : !t
      scf.yield %blank : !t
    } else {
      %padded = tensor.pad %source low[0, 0] high[%high, 0] {
      ^bb0(%row: index, %column: index):
        tensor.yield %zero : f32
      } : !t to !t
      scf.yield %padded : !t
    }
    %at = arith.muli %i, %n : index
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %tile into %o[%at, 0] [%n, 8] [1, 1] : !t into !t
    }
  }
  return %r : !t
}
