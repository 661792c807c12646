// RUN: bufd-opt %s --verify-each --convert-elementwise-to-linalg --linalg-generalize-named-ops | mlir-opt --cse > %t
// RUN: mlir-opt %s --convert-elementwise-to-linalg --linalg-generalize-named-ops --cse | diff - %t

func.func @elementwise(%c: i1, %a: tensor<4x2xf32>, %b: tensor<4x2xf32>) -> (tensor<4x2xf32>, tensor<4x2xi1>) {
  %0 = arith.select %c, %a, %b {note} : tensor<4x2xf32>
  %1 = arith.cmpf olt, %0, %b : tensor<4x2xf32>
  return %0, %1 : tensor<4x2xf32>, tensor<4x2xi1>
}

func.func @dynamic(%a: tensor<?xf16>, %u: tensor<*xf32>) -> (tensor<?xf32>, tensor<*xf32>) {
  %0 = arith.extf %a : tensor<?xf16> to tensor<?xf32>
  %1 = math.exp %u : tensor<*xf32>
  return %0, %1 : tensor<?xf32>, tensor<*xf32>
}

func.func @named(%x: f32, %a: tensor<4x4xf32>, %in: memref<1x9x2xf32>, %f: memref<3x2x5xf32>, %out: memref<1x4x5xf32>) -> tensor<4x4xf32> {
  %0 = linalg.fill ins(%x : f32) outs(%a : tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = linalg.matmul ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%0 : tensor<4x4xf32>) -> tensor<4x4xf32>
  %2 = linalg.transpose ins(%1 : tensor<4x4xf32>) outs(%a : tensor<4x4xf32>) permutation = [1, 0]
  linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>} ins(%in, %f : memref<1x9x2xf32>, memref<3x2x5xf32>) outs(%out : memref<1x4x5xf32>)
  return %2 : tensor<4x4xf32>
}
