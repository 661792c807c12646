// RUN: for n in 0 2 3 4; do diff <(bufd-opt %s --mlir-elide-elementsattrs-if-larger=$n) <(mlir-opt %s --mlir-elide-elementsattrs-if-larger=$n) || exit; done
// RUN: bufd-opt %s --mlir-elide-resource-strings-if-larger=19 | not grep 0x04
// RUN: diff <(bufd-opt %s --mlir-elide-resource-strings-if-larger=0x14) <(mlir-opt %s --mlir-elide-resource-strings-if-larger=0x14)

memref.global @listed : memref<4xi32> = dense<[1, 2, 3, 4]>

func.func @constants() {
  %listed = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %splat = arith.constant dense<[1, 1, 1, 1]> : tensor<4xi32>
  %hex_splat = arith.constant dense<"0x01000000010000000100000001000000"> : tensor<4xi32>
  %hex = arith.constant dense<"0x01000000020000000100000001000000"> : tensor<4xi32>
  %sparse = arith.constant sparse<[[0], [1], [2]], [1, 2, 3]> : tensor<40xi32>
  %blob = arith.constant dense_resource<blob> : tensor<1xi32>
  return
}

{-# dialect_resources: { builtin: { blob: "0x0400000001000000" } } #-}
