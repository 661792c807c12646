// RUN: not bufd-opt %s --split-input-file --verify-diagnostics 2>&1 >/dev/null | grep ': error: ' | FileCheck %s

func.func @surprise() {
  // CHECK: :[[@LINE+1]]:3: error: unexpected error: 'func.call' op cannot find callee 'a'
  call @a() : () -> ()
  return
}

// -----

func.func @wrong_line() {
  // CHECK-NEXT: :[[@LINE+3]]:3: error: unexpected error
  // CHECK-NEXT: :[[@LINE+1]]:6: error: expected error "callee" was not produced
  // expected-error @+2 {{callee}}
  call @b() : () -> ()
  return
}

// -----

func.func @wrong_severity() {
  // CHECK-NEXT: :[[@LINE+3]]:6: error: this text was reported with the severity 'error', not 'warning'
  // CHECK-NEXT: :[[@LINE+2]]:6: error: expected warning "'c' in" was not produced
  // CHECK-NEXT: :[[@LINE+2]]:6: error: expected remark "other" was not produced
  // expected-warning @below {{'c' in}}
  // expected-remark @below {{other}}
  call @c() : () -> ()
  return
}

// -----

func.func @text_around_a_pattern_is_literal() {
  // CHECK-NEXT: error: unexpected error
  // CHECK-NEXT: error: expected error "c.llee" was not produced
  // expected-error-re @below {{c.llee}}
  call @d() : () -> ()
  return
}

// -----

// CHECK-NEXT: error: this pattern is not a valid regular expression
// expected-error-re {{{{[a}}}}
// CHECK-NEXT: error: this pattern has repetitions that multiply to more than 256
// expected-error-re {{{{((a{200}){200}){200}.}}}}
// CHECK-NEXT: error: this pattern has a back-reference
// expected-error-re {{{{(a*)*\1}}}}
// CHECK-NEXT: error: expected note "far" was not produced
// expected-note @+99999999999999999999999 {{far}}
// CHECK-NOT: error
