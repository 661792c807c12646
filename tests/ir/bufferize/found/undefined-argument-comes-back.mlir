// The read has no defined value, so it must not seem to count on the result being the argument.
// RUN: differential --file %s --passes 'one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map},buffer-deallocation-pipeline' --no-leaks | grep ' 0 failed, 0 refused'

func.func @same(%t: tensor<4xi32>) -> tensor<4xi32> {
  return %t : tensor<4xi32>
}

func.func @main() {
  %c3 = arith.constant 3 : index
  %k7 = arith.constant 7 : i32
  %empty = tensor.empty() : tensor<4xi32>
  %same = call @same(%empty) : (tensor<4xi32>) -> tensor<4xi32>
  %filled = linalg.fill ins(%k7 : i32) outs(%same : tensor<4xi32>) -> tensor<4xi32>
  %undefined = tensor.extract %empty[%c3] : tensor<4xi32>
  vector.print %undefined : i32
  %seven = tensor.extract %filled[%c3] : tensor<4xi32>
  vector.print %seven : i32
  return
}
