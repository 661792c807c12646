// A reshape from and to rank 0 has no groups of dimensions, and must keep the offset.
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries | mlir-opt | FileCheck %s
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries | tests/execute | FileCheck %s --check-prefix=VALUE --match-full-lines
// RUN: differential --file %s

// CHECK: memref.expand_shape %arg0 [] output_shape [1, 1] : memref<i32, strided<[], offset: ?>> into memref<1x1xi32, strided<[1, 1], offset: ?>>
func.func private @twice(%x: tensor<i32>) -> tensor<i32> {
  %unit = tensor.expand_shape %x [] output_shape [1, 1] : tensor<i32> into tensor<1x1xi32>
  %sum = linalg.add ins(%unit, %unit : tensor<1x1xi32>, tensor<1x1xi32>) outs(%unit : tensor<1x1xi32>) -> tensor<1x1xi32>
  %point = tensor.collapse_shape %sum [] : tensor<1x1xi32> into tensor<i32>
  return %point : tensor<i32>
}

// VALUE: 14
func.func @main() {
  %five = arith.constant 5 : i32
  %seven = arith.constant 7 : i32
  %both = tensor.from_elements %five, %seven : tensor<2xi32>
  %second = tensor.extract_slice %both[1] [1] [1] : tensor<2xi32> to tensor<i32>
  %doubled = call @twice(%second) : (tensor<i32>) -> tensor<i32>
  %v = tensor.extract %doubled[] : tensor<i32>
  vector.print %v : i32
  return
}
