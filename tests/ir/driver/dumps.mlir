// RUN: bufd-opt %s -p 'func.func(cse),symbol-dce' --mlir-print-ir-before-all -o /dev/null 2>&1 | grep 'IR Dump' | xargs | grep -x '.*Before cse.*Before cse.*Before symbol-dce [-/ ]*'
// RUN: bufd-opt %s -p 'func.func(cse),symbol-dce' --mlir-print-ir-after=symbol-dce -o /dev/null 2>&1 | grep 'IR Dump' | diff - <(echo '// -----// IR Dump After symbol-dce //----- //')
// RUN: bufd-opt %s -p 'func.func(cse),symbol-dce' --mlir-print-ir-after-all --mlir-print-ir-after-change -o /dev/null 2>&1 | grep -o '@[a-z]*' | diff - <(echo @changed)
// RUN: bufd-opt %s -p 'func.func(cse)' --mlir-print-ir-after=cse --mlir-print-ir-module-scope -o /dev/null 2>&1 | grep -c '^module' | grep -x 1
// RUN: not bufd-opt %s --cse --one-shot-bufferize --mlir-print-ir-after-all --mlir-print-ir-after-failure 2>%t
// RUN: grep 'IR Dump' %t | diff - <(echo '// -----// IR Dump After one-shot-bufferize Failed //----- //')
// RUN: sed '1,/IR Dump/d' %t | diff - <(bufd-opt %s --cse)
// RUN: not bufd-opt %s --cse --mlir-print-ir-after=cse,ces 2>&1 | grep "unknown pass 'ces'"

func.func @changed(%x: f32) -> (f32, f32) {
  %a = arith.negf %x : f32
  %b = arith.negf %x : f32
  return %a, %b : f32, f32
}

func.func @same(%t: tensor<2xf32>) -> tensor<2xf32> {
  %u = arith.negf %t : tensor<2xf32>
  return %u : tensor<2xf32>
}
