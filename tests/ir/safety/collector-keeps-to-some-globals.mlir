// What @shown and @staged hold may go to a public global, so only @latest is scanned.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t
// RUN: bufd-opt %t --buffer-deallocation-pipeline | diff - %t
// RUN: FileCheck %s <%t

// CHECK-LABEL: func.func private @collector_leave
// CHECK-NOT: get_global @s
// CHECK: get_global @latest
// CHECK-NOT: get_global @s
// CHECK: return

!m = memref<4xi32>
!box = memref<!m>

memref.global "private" @latest : !box = uninitialized
memref.global "private" @staged : !box = uninitialized
memref.global "private" @shown : !box = uninitialized
memref.global @published : !box = uninitialized

func.func private @fill(%box: !box, %k: i32) {
  %m = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%m : !m)
  memref.store %m, %box[] : !box
  return
}

func.func @update(%k: i32) {
  %latest = memref.get_global @latest : !box
  call @fill(%latest, %k) : (!box, i32) -> ()
  return
}

func.func @stage(%k: i32) {
  %staged = memref.get_global @staged : !box
  %shown = memref.get_global @shown : !box
  call @fill(%staged, %k) : (!box, i32) -> ()
  memref.copy %staged, %shown : !box to !box
  return
}

func.func private @get_shown() -> !m {
  %shown = memref.get_global @shown : !box
  %m = memref.load %shown[] : !box
  return %m : !m
}

func.func @publish() {
  %m = call @get_shown() : () -> !m
  %published = memref.get_global @published : !box
  memref.store %m, %published[] : !box
  return
}

func.func @main() {
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  call @stage(%k1) : (i32) -> ()
  call @publish() : () -> ()
  call @update(%k1) : (i32) -> ()
  call @stage(%k2) : (i32) -> ()
  call @reset() : () -> ()
  call @update(%k2) : (i32) -> ()
  %published = memref.get_global @published : !box
  %m = memref.load %published[] : !box
  %x = affine.load %m[0] : !m
  vector.print %x : i32
  return
}

// Nothing has set @spare, which is given up too. A scan of @latest then needs a placeholder from it.
memref.global "private" @spare : !box = uninitialized

func.func @publish_spare() {
  %spare = memref.get_global @spare : !box
  %published = memref.get_global @published : !box
  memref.copy %spare, %published : !box to !box
  return
}

func.func @reset() {
  %spare = memref.get_global @spare : !box
  %latest = memref.get_global @latest : !box
  %m = memref.load %spare[] : !box
  memref.store %m, %latest[] : !box
  return
}
