// Globals are overwritten in many ways, and only what they hold at the end is left.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks --check | grep '0 failed, 0 refused.* 0 not freed'
// RUN: differential --file %s --count 20 | grep ' 0 failed'
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t
// RUN: bufd-opt %t --buffer-deallocation-pipeline | diff - %t
// RUN: FileCheck %s <%t

!m = memref<4xi32>
!box = memref<!m>
!rows = memref<2x2xmemref<?xf32>>

memref.global "private" @latest : !box = uninitialized
memref.global "private" @other : !box = uninitialized
memref.global "private" @rows : !rows = uninitialized
memref.global "private" @fixed : !m = dense<7>

// It knows of no global, so it tells the collector nothing.
// CHECK-LABEL: func.func private @new
// CHECK-NOT: collector
// CHECK: return
func.func private @new(%k: i32) -> !m {
  %m = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%m : !m)
  return %m : !m
}

func.func private @print(%m: !m) {
  %x = affine.load %m[3] : !m
  vector.print %x : i32
  return
}

// A reader pays for no scan.
// CHECK-LABEL: func.func private @get
// CHECK-NEXT: call @collector_enter
// CHECK: %[[CREDIT:.*]] = arith.constant 0 : index
// CHECK-NEXT: call @collector_leave(%[[CREDIT]])
func.func private @get() -> !m {
  %latest = memref.get_global @latest : !box
  %m = memref.load %latest[] : !box
  return %m : !m
}

func.func private @set(%m: !m) {
  %latest = memref.get_global @latest : !box
  memref.store %m, %latest[] : !box
  return
}

func.func @update(%k: i32) {
  %m = call @new(%k) : (i32) -> !m
  call @set(%m) : (!m) -> ()
  return
}

func.func private @fill(%box: !box, %k: i32) {
  %m = call @new(%k) : (i32) -> !m
  memref.store %m, %box[] : !box
  return
}

func.func private @swap() {
  %latest = memref.get_global @latest : !box
  %other = memref.get_global @other : !box
  %old = memref.load %other[] : !box
  memref.copy %latest, %other : !box to !box
  memref.store %old, %latest[] : !box
  return
}

// The old buffer outlives its place in the global, and a call that would free it.
func.func private @old_is_still_in_use(%k: i32) {
  %old = call @get() : () -> !m
  call @update(%k) : (i32) -> ()
  call @update(%k) : (i32) -> ()
  call @print(%old) : (!m) -> ()
  return
}

func.func private @filled_by_a_callee(%k: i32) {
  %other = memref.get_global @other : !box
  call @fill(%other, %k) : (!box, i32) -> ()
  call @fill(%other, %k) : (!box, i32) -> ()
  return
}

func.func private @one_or_two(%c: i1, %k: i32) -> (!m, !m) {
  %a = call @new(%k) : (i32) -> !m
  %b = call @new(%k) : (i32) -> !m
  %r = arith.select %c, %a, %b : !m
  return %a, %r : !m, !m
}

func.func private @one_of_two_results(%c: i1, %k: i32) {
  %r:2 = call @one_or_two(%c, %k) : (i1, i32) -> (!m, !m)
  call @set(%r#1) : (!m) -> ()
  return
}

func.func private @new_or_no_allocation(%c: i1, %k: i32) {
  %new = call @new(%k) : (i32) -> !m
  %fixed = memref.get_global @fixed : !m
  %m = arith.select %c, %new, %fixed : !m
  call @set(%m) : (!m) -> ()
  return
}

// One element stays unset, and one buffer is in two.
func.func private @rows_in_parallel(%n: index) {
  %rows = memref.get_global @rows : !rows
  affine.parallel (%i) = (0) to (2) {
    %row = memref.alloc(%n) : memref<?xf32>
    affine.store %row, %rows[0, %i] : !rows
  }
  %first = affine.load %rows[0, 0] : !rows
  affine.store %first, %rows[1, 1] : !rows
  return
}

func.func private @show() {
  %m = call @get() : () -> !m
  call @print(%m) : (!m) -> ()
  return
}

// CHECK-LABEL: func.func @main
// CHECK-NOT: collector
func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  %n = arith.constant 3 : index
  affine.for %i = 0 to 3 {
    %k = arith.index_cast %i : index to i32
    %j = arith.addi %k, %k : i32
    func.call @update(%k) : (i32) -> ()
    func.call @old_is_still_in_use(%j) : (i32) -> ()
    func.call @filled_by_a_callee(%k) : (i32) -> ()
    func.call @swap() : () -> ()
    func.call @show() : () -> ()
    func.call @one_of_two_results(%true, %k) : (i1, i32) -> ()
    func.call @one_of_two_results(%false, %j) : (i1, i32) -> ()
    func.call @show() : () -> ()
    func.call @new_or_no_allocation(%false, %k) : (i1, i32) -> ()
    func.call @show() : () -> ()
    func.call @rows_in_parallel(%n) : (index) -> ()
    func.call @swap() : () -> ()
    func.call @show() : () -> ()
  }
  return
}
