// RUN: bufd-opt %s --allow-unregistered-dialect --verify-each --symbol-dce | FileCheck %s --implicit-check-not=dead

// CHECK: memref.global "private" @table
memref.global "private" @table : memref<2xf32>
memref.global "private" @dead_table : memref<2xf32>

// CHECK: func private @in_text
func.func private @in_text()

func.func private @dead_cycle() {
  %0 = memref.get_global @dead_table : memref<2xf32>
  call @dead_cycle() : () -> ()
  return
}

// CHECK: func private @callee
func.func private @callee() attributes {other.hook = #other.hook<[@in_text]>} {
  %0 = memref.get_global @table : memref<2xf32>
  return
}

// CHECK: module @inner
// CHECK: func nested @named
module @inner attributes {sym_visibility = "private"} {
  func.func nested @named()
  func.func nested @dead_nested()
}

// CHECK: func @main
func.func @main() attributes {other.uses = [@inner::@named]} {
  call @callee() : () -> ()
  return
}
