// RUN: differential --file %s
// RUN: differential --file %s --values | FileCheck %s --match-full-lines
// Two tensors that the while loop carries stem from %generated, and the outer loop joins their
// classes. The copy out of one must still come before the copy into it.
// CHECK: 86
// CHECK-NEXT: 1059
// CHECK-NEXT: 1085
#map = affine_map<(d0) -> (d0)>
module {
  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %generated = tensor.generate  {
    ^bb0(%arg0: index):
      %c86_i32 = arith.constant 86 : i32
      tensor.yield %c86_i32 : i32
    } : tensor<3xi32>
    cf.br ^bb1(%c0, %generated, %generated : index, tensor<3xi32>, tensor<3xi32>)
  ^bb1(%0: index, %1: tensor<3xi32>, %2: tensor<3xi32>):  // 2 preds: ^bb0, ^bb2
    %3 = scf.forall (%arg0) in (3) shared_outs(%arg1 = %1) -> (tensor<3xi32>) {
      %10 = affine.apply #map(%arg0)
      %cst_0 = arith.constant dense<1059> : tensor<1xi32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %cst_0 into %arg1[%10] [1] [1] : tensor<1xi32> into tensor<3xi32>
      }
    }
    %cst = arith.constant dense<1062> : tensor<3xi32>
    %4:3 = scf.while (%arg0 = %c0, %arg1 = %2, %arg2 = %3, %arg3 = %cst) : (index, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) -> (index, tensor<3xi32>, tensor<3xi32>) {
      %extracted = tensor.extract %arg1[%arg0] : tensor<3xi32>
      vector.print %extracted : i32
      %10 = arith.cmpi slt, %arg0, %c2 : index
      %cst_0 = arith.constant dense<1079> : tensor<3xi32>
      scf.condition(%10) %arg0, %arg2, %cst_0 : index, tensor<3xi32>, tensor<3xi32>
    } do {
    ^bb0(%arg0: index, %arg1: tensor<3xi32>, %arg2: tensor<3xi32>):
      %10 = arith.addi %arg0, %c1 : index
      %cst_0 = arith.constant dense<1085> : tensor<3xi32>
      scf.yield %10, %arg1, %cst_0, %arg1 : index, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>
    }
    %5 = arith.cmpi slt, %0, %c3 : index
    cf.cond_br %5, ^bb2(%0, %1, %4#1 : index, tensor<3xi32>, tensor<3xi32>), ^bb3
  ^bb2(%6: index, %7: tensor<3xi32>, %8: tensor<3xi32>):  // pred: ^bb1
    %9 = arith.addi %6, %c1 : index
    cf.br ^bb1(%9, %7, %8 : index, tensor<3xi32>, tensor<3xi32>)
  ^bb3:  // pred: ^bb1
    return
  }
}
