// mlir-opt cannot read a result number among the default's operands in custom form.
// RUN: bufd-opt %s | mlir-opt | FileCheck %s

func.func private @pair() -> (i32, i32)

// CHECK: default: ^bb1(%0#1 : i32)
func.func @result_number(%flag: i32) -> i32 {
  %a, %b = call @pair() : () -> (i32, i32)
  cf.switch %flag : i32, [default: ^end(%b : i32), 1: ^end(%a : i32)]
^end(%r: i32):
  return %r : i32
}
