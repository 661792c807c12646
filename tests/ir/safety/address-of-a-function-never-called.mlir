// The module has no call, but a caller outside it gets @lend, and through that the global's buffer.
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t.once
// RUN: (sed '/^}/d' %t.once; sed -n 's|^// CALLER: *||p' %s; echo '}') >%t
// RUN: differential --file %t --passes symbol-dce | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

memref.global "private" @latest : !box = uninitialized

func.func @update(%k: i32) {
  %m = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%m : !m)
  %latest = memref.get_global @latest : !box
  memref.store %m, %latest[] : !box
  return
}

func.func private @lend(%box: !box) {
  %latest = memref.get_global @latest : !box
  memref.copy %latest, %box : !box to !box
  return
}

func.func @lender() -> ((!box) -> ()) {
  %lend = func.constant @lend : (!box) -> ()
  return %lend : (!box) -> ()
}

// CALLER: func.func @main() {
// CALLER:   %k = arith.constant 1 : i32
// CALLER:   %box = memref.alloca() : memref<memref<4xi32>>
// CALLER:   call @update(%k) : (i32) -> ()
// CALLER:   %lend = call @lender() : () -> ((memref<memref<4xi32>>) -> ())
// CALLER:   func.call_indirect %lend(%box) : (memref<memref<4xi32>>) -> ()
// CALLER:   call @update(%k) : (i32) -> ()
// CALLER:   %m = memref.load %box[] : memref<memref<4xi32>>
// CALLER:   %x = affine.load %m[0] : memref<4xi32>
// CALLER:   vector.print %x : i32
// CALLER:   return
// CALLER: }
