// RUN: bufd-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{attribute 'note' needs a dialect prefix}}
module attributes {note} {
}

// -----

// expected-error @+1 {{takes no block arguments}}
module {
^entry(%a: i32):
}

// -----

func.func @f(%a: i32) {
  // expected-error @+1 {{needs at least one result}}
  "builtin.unrealized_conversion_cast"(%a) : (i32) -> ()
  return
}
