// The manual shows docs/examples/dense-layer.json, which fits the schema and means this module.
// RUN: tests/code-blocks docs/json-module.md json | diff - docs/examples/dense-layer.json
// RUN: /usr/bin/jsonschema -i docs/examples/dense-layer.json protocol/schemas/module.schema.json
// RUN: bufd-opt docs/examples/dense-layer.json --emit=generic | diff - <(bufd-opt %s --emit=generic)

// As an editor on Windows would save it.
// RUN: { printf '\xEF\xBB\xBF'; sed 's/$/\r/' docs/examples/dense-layer.json; } | bufd-opt --emit=mlir | diff - <(bufd-opt %s)

// The schema refuses what the reader refuses.
// RUN: sed 's/"operands"/"inputs"/' docs/examples/dense-layer.json > %t.json
// RUN: not /usr/bin/jsonschema -i %t.json protocol/schemas/module.schema.json
// RUN: not bufd-opt %t.json

func.func @layer(%input: tensor<2x3xf32>, %weights: tensor<3x4xf32>) -> tensor<2x4xf32> {
  %bias = arith.constant 0.5 : f32
  %empty = tensor.empty() : tensor<2x4xf32>
  %start = linalg.fill ins(%bias : f32) outs(%empty : tensor<2x4xf32>) -> tensor<2x4xf32>
  %output = linalg.matmul ins(%input, %weights : tensor<2x3xf32>, tensor<3x4xf32>)
                          outs(%start : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %output : tensor<2x4xf32>
}
