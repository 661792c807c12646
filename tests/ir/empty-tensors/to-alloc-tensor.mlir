// RUN: bufd-opt %s --empty-tensor-to-alloc-tensor | mlir-opt | FileCheck %s --implicit-check-not=tensor.empty

// CHECK-LABEL: func @sizes(
// CHECK-NEXT:    %[[OUTER:.*]] = bufferization.alloc_tensor(%arg1, %arg0) : tensor<?x3x?xf32, "tag">
// CHECK-NEXT:    scf.execute_region
// CHECK-NEXT:      %[[INNER:.*]] = bufferization.alloc_tensor() : tensor<i1>
// CHECK-NEXT:      scf.yield %[[INNER]]
// CHECK:         return %[[OUTER]]
func.func @sizes(%m: index, %n: index) -> (tensor<?x3x?xf32, "tag">, tensor<i1>) {
  %unused = tensor.empty() : tensor<2xf32>
  %e = tensor.empty(%n, %m) : tensor<?x3x?xf32, "tag">
  %r = scf.execute_region -> tensor<i1> {
    %inner = tensor.empty() : tensor<i1>
    scf.yield %inner : tensor<i1>
  }
  return %e, %r : tensor<?x3x?xf32, "tag">, tensor<i1>
}
