// RUN: bufd-opt %s --split-input-file --verify-diagnostics | FileCheck %s
// RUN: sed 's/$/\r/' %s | bufd-opt --split-input-file --verify-diagnostics
// RUN: not bufd-opt %s --split-input-file

func.func @same_line() {
  call @a() : () -> () // expected-error {{cannot find callee 'a'}}
  return
}

// -----

func.func @ahead() {
  // expected-error@+2{{callee 'b'}}

  call @b() : () -> ()
  return
}

// -----

func.func @back() {
  call @c() : () -> ()
  return
  // expected-error @-2 {{}}
}

// -----

func.func @below() {
  // expected-error-re @below {{'func.call' op {{can(not|'t)}} find callee '{{[a-z]+}}' in}}
  call @d() : () -> ()
  return
}

// -----

func.func @above() {
  call @e() : () -> ()
  // expected-error @above {{'e'}}
  return
}

// -----

// expected-error @unknown {{'f'}}
func.func @nowhere() {
  "func.call"() <{callee = @f}> : () -> () loc("other.py":0:0)
  return
}

// -----

// expected-note @below {{}}
func.func private @twice()
// expected-error @below {{twice}}
func.func private @twice()

// -----

// Prose about an expected-error {{like this}} is no expectation.
// CHECK-NOT: func.func
// CHECK: func.func private @fine
func.func private @fine()
