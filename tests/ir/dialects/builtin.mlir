// RUN: tests/round-trip %s

module @outer attributes {test.note = "kept"} {
  module {
  }
  module @"needs quotes" attributes {sym_visibility = "private"} {
    // A module is a graph: a use may come before its definition.
    %early = unrealized_conversion_cast %late : i32 to i64
    %late = unrealized_conversion_cast to i32
  }
  func.func @casts(%a: i32, %b: f32) {
    %one = builtin.unrealized_conversion_cast %a, %b : i32, f32 to tuple<i32, f32> {note}
    %two:2 = builtin.unrealized_conversion_cast %one : tuple<i32, f32> to i32, f32
    builtin.module {
    }
    return
  }
}
