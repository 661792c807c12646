// RUN: differential --file %s
// RUN: differential --file %s --values | FileCheck %s --match-full-lines
// Deallocation makes @same return a clone, so the insertion must keep its copy.
// CHECK: 7
func.func private @same(%t: tensor<2xi32>) -> tensor<2xi32> {
  return %t : tensor<2xi32>
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %seven = arith.constant 7 : i32
  %whole = tensor.splat %one : tensor<4xi32>
  %part = tensor.extract_slice %whole[1] [2] [1] : tensor<4xi32> to tensor<2xi32>
  %same = call @same(%part) : (tensor<2xi32>) -> tensor<2xi32>
  %filled = linalg.fill ins(%seven : i32) outs(%same : tensor<2xi32>) -> tensor<2xi32>
  %updated = tensor.insert_slice %filled into %whole[1] [2] [1] : tensor<2xi32> into tensor<4xi32>
  %v = tensor.extract %updated[%c1] : tensor<4xi32>
  vector.print %v : i32
  return
}
