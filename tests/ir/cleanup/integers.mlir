// RUN: bufd-opt %s --verify-each --canonicalize | FileCheck %s

// CHECK-LABEL: func @wraps(
// CHECK:         return %c-56_i8, %c-4_i8, %c-3_i8, %c124_i8, %c249_i32, %true, %false
func.func @wraps() -> (i8, i8, i8, i8, i32, i1, i1) {
  %big = arith.constant 100 : i8
  %m7 = arith.constant -7 : i8
  %two = arith.constant 2 : i8
  %0 = arith.addi %big, %big : i8
  %1 = arith.floordivsi %m7, %two : i8
  %2 = arith.ceildivsi %m7, %two : i8
  %3 = arith.divui %m7, %two : i8
  %4 = arith.extui %m7 : i8 to i32
  %5 = arith.cmpi slt, %m7, %two : i8
  %6 = arith.cmpi ult, %m7, %two : i8
  return %0, %1, %2, %3, %4, %5, %6 : i8, i8, i8, i8, i32, i1, i1
}

// CHECK-LABEL: func @undefined(
// CHECK:         arith.divsi
// CHECK-NEXT:    arith.remui
// CHECK-NEXT:    arith.shli
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    arith.shrui
func.func @undefined() -> (i64, i64, i64, i64, i64) {
  %least = arith.constant -9223372036854775808 : i64
  %m1 = arith.constant -1 : i64
  %zero = arith.constant 0 : i64
  %two = arith.constant 2 : i64
  %width = arith.constant 64 : i64
  %0 = arith.divsi %least, %m1 : i64
  %1 = arith.remui %m1, %zero : i64
  %2 = arith.shli %m1, %width : i64
  %3 = arith.addi %least, %m1 overflow<nsw> : i64
  %4 = arith.shrui %m1, %two exact : i64
  return %0, %1, %2, %3, %4 : i64, i64, i64, i64, i64
}

// CHECK-LABEL: func @indices(
// CHECK:         %[[WIDE:.*]] = index.divu
// CHECK-NEXT:    return %arg0, %c0, %c9, %[[WIDE]]
func.func @indices(%x: index) -> (index, index, index, index) {
  %one = index.constant 1
  %four = index.constant 4
  %huge = index.constant 4294967296
  %0 = index.mul %one, %x
  %1 = arith.subi %x, %0 : index
  %2 = affine.apply affine_map<(d0)[s0] -> (d0 * 2 + s0)>(%four)[%one]
  %3 = index.divu %huge, %four
  return %0, %1, %2, %3 : index, index, index, index
}
