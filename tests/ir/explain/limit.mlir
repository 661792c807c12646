// With very many slices live at once, the analysis stops comparing them. It then says so, and
// blames no conflict.
// RUN: { echo 'func.func @f(%u: tensor<2000xf32>, %x: f32, %i: index) {'; for k in {0..1999}; do echo "%a$k = tensor.extract_slice %u[$k] [1] [1] : tensor<2000xf32> to tensor<1xf32> %b$k = tensor.insert %x into %a$k[%i] : tensor<1xf32>"; done; for k in {0..1999}; do echo "%e$k = tensor.extract %b$k[%i] : tensor<1xf32>"; done; echo 'return }'; } > %t.mlir
// RUN: bufd-opt %t.mlir --one-shot-bufferize=bufferize-function-boundaries --explain 2>&1 > /dev/null | FileCheck %s --implicit-check-not='[conflict]'
// CHECK: because the analysis reached its bound on work {{.*}} [analysis-limit]
