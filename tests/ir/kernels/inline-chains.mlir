// RUN: bufd-opt %s --inline-private-functions --symbol-dce | FileCheck %s

func.func private @same(%x: i32) -> i32 {
  return %x : i32
}

// The blocks are written against the order in which they run.
// CHECK-LABEL: func.func @backwards(
// CHECK-SAME:    %[[X:.*]]: i32)
// CHECK-NOT:     call
// CHECK:         return %[[X]], %[[X]], %[[X]]
// CHECK-NOT:     call
func.func @backwards(%x: i32) -> (i32, i32, i32) {
  cf.br ^first
^third:
  %c = call @same(%b) : (i32) -> i32
  return %a, %b, %c : i32, i32, i32
^second:
  %b = call @same(%a) : (i32) -> i32
  cf.br ^third
^first:
  %a = call @same(%x) : (i32) -> i32
  cf.br ^second
}

// In blocks that never run, calls may feed each other. One has to stay, to define the value.
// CHECK-LABEL: func.func @ring
// CHECK:         %[[V:.*]] = call @same(%[[V]])
// CHECK-NOT:     call
func.func @ring() {
  return
^one:
  %a = call @same(%b) : (i32) -> i32
  cf.br ^other
^other:
  %b = call @same(%a) : (i32) -> i32
  cf.br ^one
}
