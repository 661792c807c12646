// After @lend, nothing of @lent is freed, nor of @staged, whose buffers move there. The old buffers of
// @other still are, though one function fills both, and another makes an indirect call.
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t.once
// RUN: bufd-opt %t.once --buffer-deallocation-pipeline | diff - %t.once
// RUN: (sed '/^}/d' %t.once; sed -n 's|^// CALLER: *||p' %s; echo '}') >%t
// RUN: differential --file %t --passes symbol-dce --no-leaks | grep '0 failed, 0 refused'
// RUN: sed 's|// LATER: *||' %t >%t.later
// RUN: differential --file %t.later --passes symbol-dce | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

memref.global "private" @staged : !box = uninitialized
memref.global "private" @lent : !box = uninitialized
memref.global "private" @other : !box = uninitialized

func.func private @fill(%box: !box, %k: i32) {
  %m = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%m : !m)
  memref.store %m, %box[] : !box
  return
}

func.func @stage(%k: i32) {
  %staged = memref.get_global @staged : !box
  call @fill(%staged, %k) : (!box, i32) -> ()
  return
}

func.func private @pass_on(%m: !m) {
  func.call @publish(%m) : (!m) -> ()
  return
}

func.func private @publish(%m: !m) {
  %lent = memref.get_global @lent : !box
  memref.store %m, %lent[] : !box
  return
}

func.func private @commit() {
  %staged = memref.get_global @staged : !box
  %m = memref.load %staged[] : !box
  call @pass_on(%m) : (!m) -> ()
  return
}

func.func @lend(%box: !box) {
  %lent = memref.get_global @lent : !box
  memref.copy %lent, %box : !box to !box
  return
}

func.func @update_other(%k: i32) {
  %other = memref.get_global @other : !box
  call @fill(%other, %k) : (!box, i32) -> ()
  return
}

func.func @hook(%callback: (i32) -> (), %k: i32) {
  call_indirect %callback(%k) : (i32) -> ()
  return
}

func.func @start(%k: i32) {
  call @stage(%k) : (i32) -> ()
  call @commit() : () -> ()
  %other = memref.get_global @other : !box
  call @fill(%other, %k) : (!box, i32) -> ()
  return
}

// CALLER: func.func @main() {
// CALLER:   %k = arith.constant 1 : i32
// CALLER:   %box = memref.alloca() : memref<memref<4xi32>>
// CALLER:   call @start(%k) : (i32) -> ()
// CALLER:   call @lend(%box) : (memref<memref<4xi32>>) -> ()
// CALLER:   call @update_other(%k) : (i32) -> ()
// CALLER:   call @update_other(%k) : (i32) -> ()
// CALLER:   // LATER: call @start(%k) : (i32) -> ()
// CALLER:   %m = memref.load %box[] : memref<memref<4xi32>>
// CALLER:   %x = affine.load %m[0] : memref<4xi32>
// CALLER:   vector.print %x : i32
// CALLER:   return
// CALLER: }
