// RUN: bufd-opt %s --canonicalize | FileCheck %s

// The result is whichever operand the reduction picks, so it need not have the size of the init.
// CHECK-LABEL: func @reduced(
// CHECK:         %[[LAST:.*]] = scf.parallel
// CHECK:         tensor.dim %[[LAST]],
func.func @reduced(%init: tensor<?xf32>, %other: tensor<?xf32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%init) -> tensor<?xf32> {
    scf.reduce(%other : tensor<?xf32>) {
    ^bb0(%a: tensor<?xf32>, %b: tensor<?xf32>):
      scf.reduce.return %b : tensor<?xf32>
    }
  }
  %size = tensor.dim %last, %c0 : tensor<?xf32>
  return %size : index
}

// CHECK-LABEL: func @shared(
// CHECK-NOT:     scf.forall
// CHECK:         tensor.dim %arg0,
func.func @shared(%init: tensor<?xf32>, %one: tensor<1xf32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %all = scf.forall (%i) in (%n) shared_outs(%out = %init) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %out[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  %size = tensor.dim %all, %c0 : tensor<?xf32>
  return %size : index
}
