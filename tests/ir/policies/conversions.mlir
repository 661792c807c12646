// RUN: bufd-opt %s --dialect-file=tests/ir/policies/conversions.json --one-shot-bufferize='bufferize-function-boundaries allow-unknown-ops' | FileCheck %s
// RUN: bufd-opt %s --dialect-file=tests/ir/policies/conversions.json --one-shot-bufferize='bufferize-function-boundaries allow-unknown-ops function-boundary-type-conversion=identity-layout-map' | FileCheck %s --check-prefix=OPTION

// CHECK: memref.global {{.*}} : memref<2xi16, 6>

// The layout that no rule gives comes from the option.
// CHECK: @space(memref<4xf32, strided<[?], offset: ?>, 2>, memref<*xf32>)
// OPTION: @space(memref<4xf32, 2>, memref<*xf32>)
func.func private @space(tensor<4xf32, #my.bank<2>>, tensor<*xf32>)

// CHECK: @layout(memref<4xf32, #my.tiled<8x2>>)
// OPTION: @layout(memref<4xf32, #my.tiled<8x2>>)
func.func private @layout(tensor<4xf32, #my.tiles<2, 8>>)

// CHECK: @whole(memref<?x4xf32, "$heap">, memref<3xf64>, !my.ref)
func.func private @whole(tensor<?x4xf32, "whole">, !my.value<3>, !my.value)

// CHECK: @places(memref<4xi8>, memref<*xi8>) -> memref<4xi8, strided<[?], offset: ?>>
func.func private @places(tensor<4xi8>, tensor<*xi8>) -> tensor<4xi8>

// CHECK: @ranks(memref<*xi16, 5>, memref<2x2xi16, strided<[1, ?]>>)
func.func private @ranks(tensor<*xi16>, tensor<2x2xi16>)

// CHECK: @inside() -> (memref<2xi16, strided<[?], offset: ?>, 6>, memref<2xi16, 6>, memref<2xi16>, memref<2xf32, 3>)
func.func @inside() -> (tensor<2xi16>, tensor<2xi16>, tensor<2xi16>, tensor<2xf32, #my.bank<3>>) {
  %0 = "my.unknown"() : () -> tensor<2xi16>
  %1 = arith.constant dense<[1, 2]> : tensor<2xi16>
  %2 = tensor.empty() : tensor<2xi16>
  %3 = tensor.empty() : tensor<2xf32, #my.bank<3>>
  return %0, %1, %2, %3 : tensor<2xi16>, tensor<2xi16>, tensor<2xi16>, tensor<2xf32, #my.bank<3>>
}
