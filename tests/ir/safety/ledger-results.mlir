// One result of an op is watched, and the other has a fate of its own.
// RUN: bufd-opt %s --dialect-file=tests/ir/safety/pair.json --buffer-deallocation-pipeline | FileCheck %s

!m = memref<4xi32>
!box = memref<!m>

func.func private @destroy(%box: !box) {
  %m = memref.load %box[] : !box
  memref.dealloc %m : !m
  return
}

func.func private @apart() -> (!m, !m) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  return %a, %b : !m, !m
}

func.func private @maybe_one(%are_one: i1) -> (!m, !m) {
  %a = memref.alloc() : !m
  %b = scf.if %are_one -> !m {
    scf.yield %a : !m
  } else {
    %other = memref.alloc() : !m
    scf.yield %other : !m
  }
  return %a, %b : !m, !m
}

// CHECK-LABEL: func.func @other_is_freed(
// CHECK: %[[PAIR:.*]]:2 = "pair.new"
// CHECK: call @destroy
// CHECK: %[[ADDRESS:.*]] = memref.extract_aligned_pointer_as_index %[[PAIR]]#1
// CHECK: call @ledger_update(%[[ADDRESS]],
// CHECK-NEXT: memref.dealloc %[[PAIR]]#1
func.func @other_is_freed(%destroys: i1) {
  %box = memref.alloca() : !box
  %a, %b = "pair.new"() : () -> (!m, !m)
  memref.store %a, %box[] : !box
  scf.if %destroys {
    func.call @destroy(%box) : (!box) -> ()
  }
  memref.dealloc %b : !m
  return
}

// CHECK-LABEL: func.func @other_is_returned(
// CHECK: %[[PAIR:.*]]:2 = call @apart
// CHECK: return %[[PAIR]]#1
func.func @other_is_returned(%destroys: i1) -> !m {
  %box = memref.alloca() : !box
  %a, %b = func.call @apart() : () -> (!m, !m)
  memref.store %a, %box[] : !box
  scf.if %destroys {
    func.call @destroy(%box) : (!box) -> ()
  }
  return %b : !m
}

// CHECK-LABEL: func.func @other_is_kept_by_the_caller(
// CHECK-NOT: memref.dealloc
// CHECK: return
func.func @other_is_kept_by_the_caller(%out: !box, %are_one: i1, %destroys: i1) {
  %box = memref.alloca() : !box
  %a, %b = func.call @maybe_one(%are_one) : (i1) -> (!m, !m)
  memref.store %a, %box[] : !box
  scf.if %destroys {
    func.call @destroy(%box) : (!box) -> ()
  }
  memref.store %b, %out[] : !box
  return
}

memref.global "private" @kept : !box = uninitialized

// The pass could not free the first result, as it may be the second, so this free stays.
// CHECK-LABEL: func.func @other_is_kept_in_a_global(
// CHECK: scf.if
// CHECK: memref.dealloc
func.func @other_is_kept_in_a_global(%are_one: i1, %frees: i1) {
  %a, %b = func.call @maybe_one(%are_one) : (i1) -> (!m, !m)
  scf.if %frees {
    memref.dealloc %a : !m
  }
  %kept = memref.get_global @kept : !box
  memref.store %b, %kept[] : !box
  return
}
