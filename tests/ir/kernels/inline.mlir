// RUN: bufd-opt %s --inline-private-functions=max-ops=4 --symbol-dce | FileCheck %s --implicit-check-not=@small --implicit-check-not=@once
// RUN: differential --file %s --passes inline-private-functions

func.func private @small(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}

func.func private @once(%x: i32) -> (i32, i32) {
  %a = call @small(%x) : (i32) -> i32
  %b = call @small(%a) : (i32) -> i32
  return %b, %x : i32, i32
}

func.func private @large(%x: i32) -> i32 {
  %a = call @small(%x) : (i32) -> i32
  return %a : i32
}

func.func private @on_stack(%x: i32) -> i32 {
  %slot = memref.alloca() : memref<i32>
  memref.store %x, %slot[] : memref<i32>
  %y = memref.load %slot[] : memref<i32>
  return %y : i32
}

func.func private @marked(%x: i32) -> i32 attributes {no_inline} {
  return %x : i32
}

// CHECK-LABEL: @main
// CHECK-COUNT-2: arith.addi
// CHECK-COUNT-2: call @large
// CHECK-NEXT: call @on_stack
// CHECK-NEXT: call @marked
func.func @main() {
  %three = arith.constant 3 : i32
  %a:2 = call @once(%three) : (i32) -> (i32, i32)
  %b = call @large(%a#0) : (i32) -> i32
  %c = call @large(%a#1) : (i32) -> i32
  %d = call @on_stack(%b) : (i32) -> i32
  %e = call @marked(%c) : (i32) -> i32
  vector.print %d : i32
  vector.print %e : i32
  return
}
