// A new buffer may get the address of one that the program has freed and still hands on, so no
// comparison of the two may decide who frees it.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline{private-function-dynamic-ownership}' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

func.func private @new_or(%old: !m, %c: i1) -> !m {
  %new = memref.alloc() : !m
  %r = arith.select %c, %new, %old : !m
  return %r : !m
}

func.func private @from_box(%box: !box, %c: i1) -> !m {
  %old = memref.load %box[] : !box
  %r = call @new_or(%old, %c) : (!m, i1) -> !m
  return %r : !m
}

func.func private @in_a_region(%old: !m, %c: i1) {
  %c0 = arith.constant 0 : index
  %k = arith.constant 7 : i32
  %r = scf.execute_region -> !m {
    %new = memref.alloc() : !m
    %either = arith.select %c, %new, %old : !m
    scf.yield %either : !m
  }
  scf.if %c {
    memref.store %k, %r[%c0] : !m
  }
  return
}

memref.global "private" @kept : !box = uninitialized

func.func private @keep(%m: !m) {
  %kept = memref.get_global @kept : !box
  memref.store %m, %kept[] : !box
  return
}

func.func private @drop() {
  %kept = memref.get_global @kept : !box
  %m = memref.load %kept[] : !box
  memref.dealloc %m : !m
  return
}

func.func private @leave_freed(%box: !box) {
  %m = memref.alloc() : !m
  memref.store %m, %box[] : !box
  memref.dealloc %m : !m
  return
}

// No op of this function is seen to free either buffer.
func.func private @freed_elsewhere(%c: i1) {
  %a = memref.alloc() : !m
  call @keep(%a) : (!m) -> ()
  call @drop() : () -> ()
  %r = scf.execute_region -> !m {
    %new = memref.alloc() : !m
    %either = arith.select %c, %new, %a : !m
    scf.yield %either : !m
  }
  %box = memref.alloca() : !box
  call @leave_freed(%box) : (!box) -> ()
  %b = memref.load %box[] : !box
  %s = scf.execute_region -> !m {
    %new = memref.alloc() : !m
    %either = arith.select %c, %new, %b : !m
    scf.yield %either : !m
  }
  return
}

func.func private @run(%c: i1) {
  %a = memref.alloc() {bufferization.manual_deallocation} : !m
  %box = memref.alloca() : !box
  memref.store %a, %box[] : !box
  memref.dealloc %a : !m
  call @in_a_region(%a, %c) : (!m, i1) -> ()
  %b = memref.alloc() {bufferization.manual_deallocation} : !m
  memref.store %b, %box[] : !box
  memref.dealloc %b : !m
  %r = call @from_box(%box, %c) : (!box, i1) -> !m
  call @freed_elsewhere(%c) : (i1) -> ()
  return
}

func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  call @run(%false) : (i1) -> ()
  call @run(%true) : (i1) -> ()
  return
}
