// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{needs a poison attribute}}
  %0 = "ub.poison"() <{value = 1}> : () -> i64
  return
}
