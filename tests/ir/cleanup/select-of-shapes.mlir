// RUN: bufd-opt %s --convert-elementwise-to-linalg | FileCheck %s

// The two tensors may differ in size, which no loop over both allows.
// CHECK: arith.select %arg0, %arg1, %arg2 : tensor<?xf32>
func.func @choose(%c: i1, %a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.select %c, %a, %b : tensor<?xf32>
  return %0 : tensor<?xf32>
}
