// RUN: differential --file %s
// RUN: differential --file %s --values | FileCheck %s --match-full-lines

// The callee copies one argument into the other, so they must not partly overlap.
func.func private @move(%from: tensor<3xi32>, %to: tensor<4xi32>) -> tensor<4xi32> {
  %moved = tensor.insert_slice %from into %to[1] [3] [1] : tensor<3xi32> into tensor<4xi32>
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %marked = tensor.insert %seven into %moved[%c0] : tensor<4xi32>
  return %marked : tensor<4xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %empty = tensor.empty() : tensor<4xi32>
  %front = tensor.extract_slice %empty[0] [3] [1] : tensor<4xi32> to tensor<3xi32>
  %result = call @move(%front, %empty) : (tensor<3xi32>, tensor<4xi32>) -> tensor<4xi32>
  %first = tensor.extract %result[%c0] : tensor<4xi32>
  // CHECK: 7
  vector.print %first : i32
  return
}
