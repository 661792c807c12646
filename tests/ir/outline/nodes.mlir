// RUN: bufd-opt %s --pass-pipeline='builtin.module(func.func(func-outline-computation-leaf))' -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %t -o /dev/null
// Which generics are nodes.

#i = affine_map<(i, j) -> (i)>
#ij = affine_map<(i, j) -> (i, j)>
#ji = affine_map<(i, j) -> (j, i)>
#none = affine_map<(i, j) -> ()>
#stretch = affine_map<(i, j) -> (0, j)>
#ijk = affine_map<(i, j, k) -> (i, j, k)>
#ki = affine_map<(i, j, k) -> (k, i)>

// CHECK-NOT: _node_
// CHECK: func.func @no_nodes(
// CHECK-NOT: laksa.root
// CHECK-COUNT-5: linalg.generic
// CHECK: scf.execute_region
// CHECK: tensor.pad
func.func @no_nodes(%v: f32, %s: tensor<f32>, %x: tensor<4xf32>, %m: tensor<4x4xf32>) {
  %captured = linalg.generic {indexing_maps = [#ij], iterator_types = ["parallel", "parallel"]}
      outs(%m : tensor<4x4xf32>) {
  ^bb0(%o: f32):
    linalg.yield %v : f32
  } -> tensor<4x4xf32>
  %input = linalg.generic {indexing_maps = [#none, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%v : f32) outs(%m : tensor<4x4xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<4x4xf32>
  %constant = linalg.generic {indexing_maps = [#ij], iterator_types = ["parallel", "parallel"]}
      outs(%m : tensor<4x4xf32>) {
  ^bb0(%o: f32):
    %c = arith.constant 1.0 : f32
    linalg.yield %c : f32
  } -> tensor<4x4xf32>
  %splat = linalg.generic {indexing_maps = [#none, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%s : tensor<f32>) outs(%m : tensor<4x4xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<4x4xf32>
  %rows = linalg.generic {indexing_maps = [#i, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<4xf32>) outs(%m : tensor<4x4xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<4x4xf32>
  scf.execute_region {
    %nested = tensor.pad %x low[0] high[0] {
    ^bb0(%i: index):
      tensor.yield %v : f32
    } : tensor<4xf32> to tensor<4xf32>
    scf.yield
  }
  return
}

// Copies, transposes, stretches, reordering broadcasts and reductions are nodes, even if unused.
// CHECK-LABEL: func.func @moves_top(
// CHECK-NEXT: call @moves_node_0(%arg1) : (tensor<4x4xf32>) -> ()
// CHECK-NEXT: call @moves_node_1(%arg1)
// CHECK-NEXT: call @moves_node_2(%arg2, %arg1)
// CHECK-NEXT: call @moves_node_3(%arg1, %arg3)
// CHECK-NEXT: call @moves_node_4(%arg1, %arg0)
// CHECK-NEXT: return
func.func @moves(%x: tensor<4xf32>, %m: tensor<4x4xf32>, %row: tensor<1x4xf32>, %c: tensor<4x4x4xf32>) {
  %copy = linalg.generic {indexing_maps = [#ij, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%m : tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<4x4xf32>
  %transpose = linalg.generic {indexing_maps = [#ji, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%m : tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<4x4xf32>
  %stretched = linalg.generic {indexing_maps = [#stretch, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%row : tensor<1x4xf32>) outs(%m : tensor<4x4xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<4x4xf32>
  %reordered = linalg.generic {indexing_maps = [#ki, #ijk], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%m : tensor<4x4xf32>) outs(%c : tensor<4x4x4xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<4x4x4xf32>
  %last = linalg.generic {indexing_maps = [#ij, #i], iterator_types = ["parallel", "reduction"]}
      ins(%m : tensor<4x4xf32>) outs(%x : tensor<4xf32>) {
  ^bb0(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return
}
