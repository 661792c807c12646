// Remarks about outlined code point at the source, also when it went through text in between.
// RUN: bufd-opt %s -p 'builtin.module(func.func(func-outline-computation-leaf),one-shot-bufferize{bufferize-function-boundaries})' --explain 2> %t > /dev/null
// RUN: FileCheck %s --check-prefixes=CHECK,APART < %t
// RUN: bufd-opt %s -p 'builtin.module(func.func(func-outline-computation-leaf{dedupe}),one-shot-bufferize{bufferize-function-boundaries})' --explain 2>&1 > /dev/null | FileCheck %s --check-prefixes=CHECK,SHARED
// RUN: bufd-opt %s -p 'builtin.module(func.func(func-outline-computation-leaf))' --mlir-print-debuginfo | bufd-opt --one-shot-bufferize=bufferize-function-boundaries --explain 2>&1 > /dev/null | grep '^tests' | diff - <(grep '^tests' %t)

#id = affine_map<(i) -> (i)>
// CHECK: outlined.mlir:[[#FIRST:@LINE+13]]:8: remark: copies 16 bytes {{.*}} [read-only]
// CHECK: outlined.mlir:[[#@LINE+11]]:8: note: the read-only tensor is defined here
// APART: outlined.mlir:[[#@LINE+15]]:8: remark: copies 16 bytes {{.*}} [read-only]
// SHARED-NOT: remark: copies {{.*}} [read-only]

// The conflict is now between calls, which stand where their nodes stood.
// CHECK: outlined.mlir:[[#@LINE+15]]:8: remark: copies 16 bytes {{.*}} of 'func.call' {{.*}} [conflict]
// CHECK: outlined.mlir:[[#FIRST]]:8: note: the contents are defined here
// CHECK: outlined.mlir:[[#@LINE+13]]:8: note: the write is in the function that is called here
// CHECK: outlined.mlir:[[#@LINE+16]]:3: note: and they are returned here

func.func @net(%t: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %k = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %a = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%t : tensor<4xf32>) outs(%k : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %s = arith.addf %x, %y : f32
    linalg.yield %s : f32 } -> tensor<4xf32>
  %b = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%a : tensor<4xf32>) outs(%k : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %s = arith.addf %x, %y : f32
    linalg.yield %s : f32 } -> tensor<4xf32>
  %c = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%b : tensor<4xf32>) outs(%a : tensor<4xf32>) {
  ^bb0(%x: f32, %y: f32):
    %s = arith.mulf %x, %y : f32
    linalg.yield %s : f32 } -> tensor<4xf32>
  return %a, %c : tensor<4xf32>, tensor<4xf32>
}
