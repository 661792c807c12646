// RUN: bufd-opt %s --verify-diagnostics --func-remove-outlined-function-wrappers | FileCheck %s --implicit-check-not=func.func
// RUN: bufd-opt %s --func-remove-outlined-function-wrappers=root-attr=my.top | FileCheck %s --check-prefix=OTHER --implicit-check-not=@user

// CHECK: func.func private @node
// OTHER: func.func @outer
func.func private @node()
func.func @inner() attributes {laksa.root} {
  call @node() : () -> ()
  return
}
func.func @outer() attributes {laksa.root} {
  call @inner() : () -> ()
  return
}
// CHECK: func.func @called
// expected-warning @below {{the wrapper @called stays, because it is still used}}
func.func @called() attributes {laksa.root} {
  return
}
// CHECK: func.func @listed
// expected-warning @below {{the wrapper @listed stays}}
func.func @listed() attributes {laksa.root} {
  // expected-note @below {{it is used here}}
  call @called() : () -> ()
  return
}
// CHECK: func.func private @user
// expected-note @below {{it is used here}}
func.func private @user() attributes {my.top, my.entries = [@listed]}
