func.func @f() -> i32 {
  vector.print punctuation <newline>
  %one = arith.constant 1 : i32
  return %one : i32
}
