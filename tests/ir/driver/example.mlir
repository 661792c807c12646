// The network of `make demo`, with the passes as a pipeline, as a bare list and as flags.
// RUN: bufd-opt docs/examples/network.mlir -o %t --pass-pipeline 'builtin.module(func.func(func-outline-computation-leaf),one-shot-bufferize{bufferize-function-boundaries})'
// RUN: bufd-opt docs/examples/network.mlir -p 'func-outline-computation-leaf, one-shot-bufferize{bufferize-function-boundaries=1}' | cmp - %t
// RUN: bufd-opt docs/examples/network.mlir -func-outline-computation-leaf --one-shot-bufferize=bufferize-function-boundaries | cmp - %t
// RUN: mlir-opt %t | FileCheck %s --implicit-check-not 'tensor<'

// CHECK: func.func @classify_node_0(%{{.*}}: memref<1x1x8x8xf32
// CHECK: func.func @classify_node_1(
// CHECK:   linalg.conv_2d_nchw_fchw
// CHECK:   arith.maximumf
// CHECK: func.func @classify_top({{.*}} attributes {laksa.root}
// CHECK:   call @classify_node_0
// CHECK:   call @classify_node_1
// CHECK:   linalg.matmul
