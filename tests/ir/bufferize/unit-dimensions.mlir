// To drop unit dimensions needs no copy, even where no stride is known.
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s --implicit-check-not=memref.copy
// RUN: differential --file %s

// CHECK-LABEL: @trailing(
// CHECK: memref.collapse_shape %arg0
func.func @trailing(%t: tensor<1x3x1x1xi32>, %i: index) -> i32 {
  %flat = tensor.collapse_shape %t [[0, 1, 2, 3]] : tensor<1x3x1x1xi32> into tensor<3xi32>
  %x = tensor.extract %flat[%i] : tensor<3xi32>
  return %x : i32
}

// CHECK-LABEL: @two_long_dimensions(
// CHECK: memref.copy
func.func @two_long_dimensions(%t: tensor<1x3x2x1xi32>, %i: index) -> i32 {
  %flat = tensor.collapse_shape %t [[0, 1, 2, 3]] : tensor<1x3x2x1xi32> into tensor<6xi32>
  %x = tensor.extract %flat[%i] : tensor<6xi32>
  return %x : i32
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %all = arith.constant dense<[[[[1, 2], [3, 4]], [[5, 6], [7, 8]], [[9, 10], [11, 12]]]]> : tensor<1x3x2x2xi32>
  %column = tensor.extract_slice %all[0, 0, 1, 1] [1, 3, 1, 1] [1, 1, 1, 1] : tensor<1x3x2x2xi32> to tensor<1x3x1x1xi32>
  %x = call @trailing(%column, %c2) : (tensor<1x3x1x1xi32>, index) -> i32
  vector.print %x : i32
  %sheet = tensor.extract_slice %all[0, 0, 0, 1] [1, 3, 2, 1] [1, 1, 1, 1] : tensor<1x3x2x2xi32> to tensor<1x3x2x1xi32>
  %y = call @two_long_dimensions(%sheet, %c2) : (tensor<1x3x2x1xi32>, index) -> i32
  vector.print %y : i32
  return
}
