// RUN: bufd-opt %s | FileCheck %s
// Enumerations and sets of flags have one spelling, however they arrive.

func.func @f(%a: f32, %i: i32, %n: index) {
  // CHECK: arith.negf %arg0 fastmath<nnan,afn> : f32
  %0 = "arith.negf"(%a) <{fastmath = #arith.fastmath< afn , nnan,afn >}> : (f32) -> f32
  // CHECK-NEXT: arith.negf %arg0 fastmath<fast> : f32
  %1 = arith.negf %a fastmath<afn, contract, arcp, nsz, ninf, nnan, reassoc> : f32
  // CHECK-NEXT: arith.negf %arg0 : f32
  %2 = "arith.negf"(%a) {fastmath = #arith.fastmath< none >} : (f32) -> f32
  // CHECK-NEXT: arith.addi %arg1, %arg1 overflow<nsw, nuw> : i32
  %3 = "arith.addi"(%i, %i) <{overflowFlags = #arith.overflow<nuw,nsw>}> : (i32, i32) -> i32
  // CHECK-NEXT: arith.cmpi slt, %arg1, %arg1 : i32
  %4 = arith.cmpi "slt", %i, %i : i32
  // CHECK-NEXT: memref.alloc(%arg2) : memref<?xf32>
  %5 = "memref.alloc"(%n) {operand_segment_sizes = array<i32: 1, 0>} : (index) -> memref<?xf32>
  return
}
