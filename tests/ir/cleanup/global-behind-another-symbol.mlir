// RUN: bufd-opt %s --symbol-dce | FileCheck %s --implicit-check-not=@unused

// CHECK: ml_program.global private mutable @g
ml_program.global private mutable @g : i32
ml_program.global private mutable @unused : i32
module @inner {
  func.func private @g()
  func.func @f() -> i32 {
    %v = ml_program.global_load @g : i32
    return %v : i32
  }
}
