// A call's result is stored and returned. It may be borrowed, or be the call's other result.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

func.func private @one_or_two(%c: i1) -> (!m, !m) {
  %a = memref.alloc() : !m
  %b = scf.if %c -> !m {
    %new = memref.alloc() : !m
    scf.yield %new : !m
  } else {
    scf.yield %a : !m
  }
  return %a, %b : !m, !m
}

func.func private @second(%box: !box, %c: i1) -> !m {
  %a, %b = func.call @one_or_two(%c) : (i1) -> (!m, !m)
  memref.store %b, %box[] : !box
  return %b : !m
}

// The free may be of the second result, as far as the graph shows.
func.func private @second_for_old(%box: !box, %c: i1) -> !m {
  %old = memref.load %box[] : !box
  %a, %b = func.call @one_or_two(%c) : (i1) -> (!m, !m)
  scf.if %c {
    memref.dealloc %old : !m
  }
  memref.store %b, %box[] : !box
  return %b : !m
}

func.func private @new_or_same(%m: !m, %c: i1) -> !m {
  %r = scf.if %c -> !m {
    %new = memref.alloc() : !m
    scf.yield %new : !m
  } else {
    scf.yield %m : !m
  }
  return %r : !m
}

func.func private @keep(%m: !m, %box: !box, %c: i1) -> !m {
  %r = func.call @new_or_same(%m, %c) : (!m, i1) -> !m
  memref.store %r, %box[] : !box
  return %r : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 2 {
    %c = arith.cmpi eq, %i, %c0 : index
    %first = memref.alloca() : !box
    %r = func.call @second(%first, %c) : (!box, i1) -> !m
    %second = memref.alloca() : !box
    %old = memref.alloc() : !m
    memref.store %old, %second[] : !box
    %s = func.call @second_for_old(%second, %c) : (!box, i1) -> !m
    %third = memref.alloca() : !box
    %m = memref.alloc() : !m
    %t = func.call @keep(%m, %third, %c) : (!m, !box, i1) -> !m
  }
  return
}
