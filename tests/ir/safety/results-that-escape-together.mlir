// Two results of a call may be one allocation, so a global that keeps one may keep the other.
// RUN: differential --file %s --passes buffer-deallocation-pipeline | grep '0 failed, 0 refused'
// RUN: sed /func.constant/d %s >%t
// RUN: differential --file %t --passes buffer-results-to-out-params | grep '0 failed, 0 refused'
// RUN: sed 's|call @pair(%c)|func.call_indirect %pair(%c)|' %s >%t
// RUN: differential --file %t --passes buffer-deallocation-pipeline | grep '0 failed, 0 refused'
// RUN: sed 's|call @pair(%c)|call @declared(%c)|' %s | bufd-opt --buffer-deallocation-pipeline | FileCheck %s
// CHECK-LABEL: func.func @main(
// CHECK-NOT: memref.dealloc

!m = memref<4xi32>

func.func private @declared(i1) -> (!m, !m)

memref.global "private" @kept : memref<!m> = uninitialized

func.func private @pair(%c: i1) -> (!m, !m) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %either = arith.select %c, %a, %b : !m
  return %a, %either : !m, !m
}

func.func private @keeps_second(%c: i1) -> !m {
  %pair = func.constant @pair : (i1) -> (!m, !m)
  %first, %second = call @pair(%c) : (i1) -> (!m, !m)
  %kept = memref.get_global @kept : memref<!m>
  memref.store %second, %kept[] : memref<!m>
  return %first : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %true = arith.constant true
  %k = arith.constant 99 : i32
  %r = call @keeps_second(%true) : (i1) -> !m
  memref.store %k, %r[%c0] : !m
  %kept = memref.get_global @kept : memref<!m>
  %m = memref.load %kept[] : memref<!m>
  %x = memref.load %m[%c0] : !m
  vector.print %x : i32
  return
}
