func.func @f() {
  %zero = "llvm.mlir.zero"() : () -> i32
}
