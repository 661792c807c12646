// RUN: bufd-opt %s --func-outline-computation-leaf -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %t -o /dev/null
// An scf.forall on tensors is a producer. Its inserts have no results, but are not dead.

#id = affine_map<(i) -> (i)>
#unary = {indexing_maps = [#id, #id], iterator_types = ["parallel"]}

// CHECK-LABEL: func.func @cloned_node_0(%arg0: tensor<2xf32>, %arg1: tensor<4xf32>)
// CHECK: %[[LOOP:.*]] = scf.forall (%[[I:.*]]) in (2) shared_outs(%[[OUT:.*]] = %0)
// CHECK-NEXT: %[[AT:.*]] = affine.apply #{{.*}}(%[[I]])
// CHECK-NEXT: scf.forall.in_parallel
// CHECK-NEXT: tensor.parallel_insert_slice %arg0 into %[[OUT]][%[[AT]]] [2] [1]
// CHECK: linalg.generic {{.*}} ins(%[[LOOP]] : tensor<4xf32>) outs(%arg1 :
// The loop also feeds the return, so the parent keeps its own.
// CHECK-LABEL: func.func @cloned_top(
// CHECK: %[[KEPT:.*]] = scf.forall
// CHECK-NEXT: affine.apply
// CHECK-NEXT: scf.forall.in_parallel
// CHECK-NEXT: tensor.parallel_insert_slice %arg1 into
// CHECK: %[[NODE:.*]] = call @cloned_node_0(%arg1, %arg0)
// CHECK-NEXT: return %[[NODE]], %[[KEPT]]
func.func @cloned(%out: tensor<4xf32>, %half: tensor<2xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %empty = tensor.empty() : tensor<4xf32>
  %loop = scf.forall (%i) in (2) shared_outs(%shared = %empty) -> tensor<4xf32> {
    %at = affine.apply affine_map<(i) -> (i * 2)>(%i)
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %half into %shared[%at] [2] [1] : tensor<2xf32> into tensor<4xf32>
    }
  }
  %node = linalg.generic #unary ins(%loop : tensor<4xf32>) outs(%out : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %sum = arith.addf %x, %y : f32
    linalg.yield %sum : f32
  } -> tensor<4xf32>
  return %node, %loop : tensor<4xf32>, tensor<4xf32>
}

// A store makes the loop stay, and the node that only its insert uses keeps its result.
// CHECK-LABEL: func.func @stays_node_0({{.*}}) -> tensor<4xf32>
// CHECK-LABEL: func.func @stays_node_1(%arg0: tensor<4xf32>)
// CHECK-NOT: scf.forall
// CHECK-LABEL: func.func @stays_top(
// CHECK-NEXT: %[[FIRST:.*]] = call @stays_node_0(%arg0)
// CHECK-NEXT: %[[LOOP:.*]] = scf.forall
// CHECK-NEXT: memref.store
// CHECK-NEXT: scf.forall.in_parallel
// CHECK-NEXT: tensor.parallel_insert_slice %[[FIRST]] into
// CHECK: call @stays_node_1(%[[LOOP]])
func.func @stays(%t: tensor<4xf32>, %log: memref<index>) -> tensor<4xf32> {
  %first = linalg.generic #unary ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %negated = arith.negf %x : f32
    linalg.yield %negated : f32
  } -> tensor<4xf32>
  %loop = scf.forall (%i) in (1) shared_outs(%shared = %t) -> tensor<4xf32> {
    memref.store %i, %log[] : memref<index>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %first into %shared[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  %second = linalg.generic #unary ins(%loop : tensor<4xf32>) outs(%loop : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %negated = arith.negf %x : f32
    linalg.yield %negated : f32
  } -> tensor<4xf32>
  return %second : tensor<4xf32>
}
