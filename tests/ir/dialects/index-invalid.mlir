// RUN: bufd-opt %s --split-input-file --verify-diagnostics

func.func @f(%a: i32) {
  // expected-error @+1 {{must cast between an index and an integer}}
  %0 = index.casts %a : i32 to i64
  return
}

// -----

func.func @f(%a: index) {
  // expected-error @+1 {{needs a predicate}}
  %0 = index.cmp olt(%a, %a)
  return
}
