// No function links @latest with @lent, but a buffer or an unset element may pass between them. So one
// collector has both, and @update tells that which @lend stops.
// RUN: bufd-opt %s --split-input-file --buffer-deallocation-pipeline | FileCheck %s

// @visitor may pass its operand to @put.
// CHECK-LABEL: func.func @update
// CHECK: call @collector_leave(%{{.*}}, %{{.*}})
!m = memref<4xi32>
!box = memref<!m>

memref.global "private" @latest : !box = uninitialized
memref.global "private" @lent : !box = uninitialized

func.func @update() {
  %m = memref.alloc() : !m
  %latest = memref.get_global @latest : !box
  memref.store %m, %latest[] : !box
  return
}

func.func @lend(%box: !box) {
  %lent = memref.get_global @lent : !box
  memref.copy %lent, %box : !box to !box
  return
}

func.func private @visitor(!m)

func.func private @fill(%box: !box) {
  %m = memref.alloc() : !m
  memref.store %m, %box[] : !box
  call @visitor(%m) : (!m) -> ()
  return
}

func.func @visit() {
  %latest = memref.get_global @latest : !box
  call @fill(%latest) : (!box) -> ()
  return
}

func.func @put(%m: !m) {
  %lent = memref.get_global @lent : !box
  memref.store %m, %lent[] : !box
  return
}

// -----

// @main moves an element of a global that is given up, which needs its placeholder by then.
// CHECK-LABEL: func.func @update
// CHECK: call @collector_leave(%{{.*}}, %{{.*}})
!m = memref<4xi32>
!box = memref<!m>

memref.global "private" @latest : !box = uninitialized
memref.global "private" @lent : !box = uninitialized

func.func @update() {
  %m = memref.alloc() : !m
  %latest = memref.get_global @latest : !box
  memref.store %m, %latest[] : !box
  return
}

func.func @lend(%box: !box) {
  %lent = memref.get_global @lent : !box
  memref.copy %lent, %box : !box to !box
  return
}

memref.global "private" @given_up : !box = uninitialized
memref.global @shown : !box = uninitialized

func.func @show() {
  %given_up = memref.get_global @given_up : !box
  %shown = memref.get_global @shown : !box
  %m = memref.load %given_up[] : !box
  memref.store %m, %shown[] : !box
  return
}

func.func private @source() -> !box {
  %given_up = memref.get_global @given_up : !box
  return %given_up : !box
}

func.func private @take(%box: !box) {
  %m = memref.load %box[] : !box
  %latest = memref.get_global @latest : !box
  memref.store %m, %latest[] : !box
  return
}

func.func @main() {
  %box = call @source() : () -> !box
  call @take(%box) : (!box) -> ()
  return
}
