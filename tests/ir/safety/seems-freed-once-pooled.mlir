// A pooled result is loaded from memory, so its free seems to reach the buffer in the box too.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep "0 failed, 0 refused"

!m = memref<4xi32>
!box = memref<!m>

func.func private @renew(%m: !m, %c: i1) -> !m {
  %r = scf.if %c -> !m {
    %new = memref.alloc() : !m
    memref.dealloc %m : !m
    scf.yield %new : !m
  } else {
    scf.yield %m : !m
  }
  return %r : !m
}

// This keeps the free in @renew from going.
func.func @manual(%c: i1) {
  %m = memref.alloc() {bufferization.manual_deallocation} : !m
  %r = call @renew(%m, %c) : (!m, i1) -> !m
  return
}

func.func private @store_and_make(%m: !m, %box: !box, %c: i1) -> !m {
  %first = memref.alloc() : !m
  %r = call @renew(%first, %c) : (!m, i1) -> !m
  memref.store %m, %box[] : !box
  return %r : !m
}

func.func @main() {
  %true = arith.constant true
  %m = memref.alloc() : !m
  %box = memref.alloca() : !box
  %r = call @store_and_make(%m, %box, %true) : (!m, !box, i1) -> !m
  memref.dealloc %r : !m
  return
}
