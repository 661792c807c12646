// With a fallback tool, each stage is checked, and the one at fault is named.
// RUN: bufd-opt %s --check --fallback=mlir-opt --inline --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops -o %t.out 2>&1 | FileCheck %s --allow-empty --check-prefix=QUIET
// QUIET-NOT: {{error|warning}}

// RUN: bufd-opt %s --check --fallback=mlir-opt --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops --convert-scf-to-cf --convert-to-llvm -o %t.out 2>&1 | FileCheck %s --check-prefix=LOWERED
// LOWERED: warning: the check cannot {{.*}} (in the stage of mlir-opt)

// This tool turns each addition into a subtraction.
// RUN: printf '#!/bin/sh\nsed s/arith.addi/arith.subi/ | mlir-opt "$@"\n' >%t.tool && chmod +x %t.tool
// RUN: not bufd-opt %s --check --fallback=%t.tool --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops -o %t.wrong 2>&1 | FileCheck %s && [ ! -e %t.wrong ]
// RUN: not bufd-opt %s --check --fallback=%t.tool --split-input-file --inline --one-shot-bufferize=bufferize-function-boundaries --convert-linalg-to-loops -o %t.wrong 2>&1 | FileCheck %s
// CHECK: error: {{.*}} op
// CHECK: error: {{.*}}.tool is at fault: it has changed what the module does, in convert-linalg-to-loops

// This option lets bufd leave out a copy that each iteration needs.
// RUN: sed -n 's|^// RACY: ||p' %s >%t.racy
// RUN: not bufd-opt %t.racy --check --fallback=mlir-opt --one-shot-bufferize='bufferize-function-boundaries check-parallel-regions=false' --convert-linalg-to-loops 2>&1 | FileCheck %s --check-prefix=OWN
// OWN: error: {{.*}} what a parallel iteration
// OWN: error: bufd is at fault

func.func @f(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %r = linalg.map ins(%a, %b : tensor<4xi32>, tensor<4xi32>) outs(%a : tensor<4xi32>) (%x: i32, %y: i32, %z: i32) {
    %s = arith.addi %x, %y : i32
    %t = arith.muli %s, %s : i32
    linalg.yield %t : i32
  }
  return %r : tensor<4xi32>
}

// RACY: func.func @f(%t: tensor<4xindex>, %out: memref<4xindex>) {
// RACY:   scf.forall (%i) in (4) {
// RACY:     %u = linalg.fill ins(%i : index) outs(%t : tensor<4xindex>) -> tensor<4xindex>
// RACY:     %v = tensor.extract %u[%i] : tensor<4xindex>
// RACY:     memref.store %v, %out[%i] : memref<4xindex>
// RACY:   }
// RACY:   return
// RACY: }
