// RUN: bufd-opt %s | bufd-opt | FileCheck %s
// RUN: bufd-opt %s | mlir-opt -o /dev/null

// What mlir-opt 22 prints in a form that loses something, or that it cannot read back.

// CHECK: @weights(#ml_program.extern<tensor<4xf32>>) : tensor<4xf32>
ml_program.global private @weights(#ml_program.extern<tensor<4xf32>>) : tensor<4xf32>

// CHECK-LABEL: @negative_cases
// CHECK: -2: ^bb1
// CHECK: -3: ^bb2
func.func @negative_cases(%a: i64, %b: i128) {
  cf.switch %a : i64, [default: ^next, 18446744073709551614: ^next]
^next:
  cf.switch %b : i128, [default: ^end, -3: ^end]
^end:
  return
}
