// RUN: bufd-opt %s --mlir-print-op-generic | mlir-opt --mlir-print-local-scope | FileCheck %s
// RUN: bufd-opt %s | mlir-opt --mlir-print-local-scope | FileCheck %s
// Ops of MLIR 19 to 21 come out as MLIR 22 knows them.

!m = tensor<?x?xf32>
!b = tensor<?x?x?xf32>

// CHECK-LABEL: @transposed
// CHECK: linalg.matmul indexing_maps = [{{.*}} -> (d2, d0)>, {{.*}} -> (d2, d1)>, {{.*}} -> (d0, d1)>] ins
// CHECK: linalg.matmul indexing_maps = [{{.*}} -> (d0, d2)>, {{.*}} -> (d1, d2)>, {{.*}} -> (d0, d1)>] {cast = #linalg.type_fn<cast_unsigned>} ins
// CHECK: linalg.batch_matmul indexing_maps = [{{.*}} -> (d0, d3, d1)>, {{.*}} -> (d0, d3, d2)>, {{.*}} -> (d0, d1, d2)>] ins
// CHECK: linalg.batch_matmul indexing_maps = [{{.*}} -> (d0, d1, d3)>, {{.*}} -> (d0, d2, d3)>, {{.*}} -> (d0, d1, d2)>] ins
func.func @transposed(%m: !m, %b: !b) {
  %0 = linalg.matmul_transpose_a ins(%m, %m : !m, !m) outs(%m : !m) -> !m
  %1 = linalg.matmul_transpose_b {cast = #linalg.type_fn<cast_unsigned>}
      ins(%m, %m : !m, !m) outs(%m : !m) -> !m
  %2 = linalg.batch_matmul_transpose_a ins(%b, %b : !b, !b) outs(%b : !b) -> !b
  %3 = linalg.batch_matmul_transpose_b ins(%b, %b : !b, !b) outs(%b : !b) -> !b
  return
}

// CHECK-LABEL: @generic_form
// CHECK: linalg.matmul indexing_maps = [{{.*}} -> (d0, d2)>, {{.*}} -> (d1, d2)>, {{.*}} -> (d0, d1)>] ins
// CHECK: linalg.matmul ins
func.func @generic_form(%m: !m) {
  %0 = "linalg.matmul_transpose_b"(%m, %m, %m) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%a: f32, %b: f32, %c: f32):
    %product = arith.mulf %a, %b : f32
    %sum = arith.addf %c, %product : f32
    linalg.yield %sum : f32
  }) : (!m, !m, !m) -> !m
  %1 = "linalg.matmul"(%m, %m, %m) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%a: f32, %b: f32, %c: f32):
    %product = arith.mulf %a, %b : f32
    %sum = arith.addf %c, %product : f32
    linalg.yield %sum : f32
  }) : (!m, !m, !m) -> !m
  return
}

// CHECK-LABEL: @elemwise
// CHECK: linalg.elementwise kind=#linalg.elementwise_kind<exp> ins
// CHECK: linalg.elementwise kind=#linalg.elementwise_kind<abs> {tag} ins
// CHECK: linalg.elementwise kind=#linalg.elementwise_kind<add> ins
// CHECK: linalg.elementwise kind=#linalg.elementwise_kind<max_signed> indexing_maps = [{{.*}} -> (d0, d1)>, {{.*}} -> ()>, {{.*}} -> (d0, d1)>] ins
// CHECK: linalg.generic {{.*}} iterator_types = ["parallel", "parallel"]} ins
// CHECK-NEXT: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: i8, %{{.*}}: f32):
// CHECK-NEXT: %[[WIDE:.*]] = arith.uitofp %[[B]]
// CHECK-NEXT: arith.mulf %[[A]], %[[WIDE]]
func.func @elemwise(%m: !m, %bytes: tensor<?x?xi8>, %zero: f32) {
  %0 = linalg.elemwise_unary ins(%m : !m) outs(%m : !m) -> !m
  %1 = linalg.elemwise_unary {fun = #linalg.unary_fn<abs>, tag} ins(%m : !m) outs(%m : !m) -> !m
  %2 = linalg.elemwise_binary ins(%m, %m : !m, !m) outs(%m : !m) -> !m
  %3 = linalg.elemwise_binary {fun = #linalg.binary_fn<max_signed>}
      ins(%m, %zero : !m, f32) outs(%m : !m) -> !m
  %4 = linalg.elemwise_binary {fun = #linalg.binary_fn<mul>, cast = #linalg.type_fn<cast_unsigned>}
      ins(%m, %bytes : !m, tensor<?x?xi8>) outs(%m : !m) -> !m
  return
}

// CHECK-LABEL: @map_without_init
// CHECK: (%in: f32, %init: f32) {
// CHECK: (%init: f32) {
func.func @map_without_init(%m: !m, %value: f32) {
  %0 = linalg.map ins(%m : !m) outs(%m : !m) (%x: f32) {
    %y = arith.mulf %x, %x : f32
    linalg.yield %y : f32
  }
  %1 = linalg.map outs(%m : !m) () {
    linalg.yield %value : f32
  }
  return
}
