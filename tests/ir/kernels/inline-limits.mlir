// A call stays if it is given its own result, or if its body would nest too deeply to be read.
// RUN: bufd-opt %s --inline-private-functions | bufd-opt | FileCheck %s
// RUN: { for n in $(seq 300); do echo "func.func private @f$n(%c: i1) { scf.if %c { func.call @f$((n + 1))(%c) : (i1) -> () } return }"; done; echo 'func.func private @f301(i1) func.func @f0(%c: i1) { call @f1(%c) : (i1) -> () return }'; } | bufd-opt --inline-private-functions --symbol-dce | bufd-opt >%t
// RUN: test "$(grep -c func.func %t)" -lt 10

func.func private @same(%x: i32) -> i32 {
  return %x : i32
}

// CHECK-LABEL: @never_runs
// CHECK: %[[X:.*]] = call @same(%[[X]])
func.func @never_runs() {
  return
^dead:
  %x = call @same(%y) : (i32) -> i32
  %y = call @same(%x) : (i32) -> i32
  vector.print %x : i32
  cf.br ^dead
}
