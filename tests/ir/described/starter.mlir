// The description in the diagnostic fits the schema, and bufferizes the op.
// RUN: not bufd-opt --allow-unregistered-dialect %s --one-shot-bufferize 2>%t.log
// RUN: sed -n 's/.*starting from //p' %t.log >%t.json
// RUN: /usr/bin/jsonschema -i %t.json protocol/schemas/dialect.schema.json
// RUN: bufd-opt --dialect-file=%t.json %s --one-shot-bufferize | FileCheck %s

// CHECK: "my.blur"({{.*}}) <{radius = 2 : i64}> : (memref<4xf32{{.*}}>, f32) -> memref<4xf32>
func.func @f(%a: tensor<4xf32>, %s: f32) -> tensor<4xf32> {
  %r = "my.blur"(%a, %s) <{radius = 2}> : (tensor<4xf32>, f32) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
