// A view of an arena that only meets the result does not make that a shifted one, whose free no
// ledger could follow.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @renew(%m: !m, %grows: i1) -> !m {
  %r = scf.if %grows -> !m {
    %new = memref.alloc() : !m
    memref.dealloc %m : !m
    scf.yield %new : !m
  } else {
    scf.yield %m : !m
  }
  return %r : !m
}

// It keeps the free above from being erased.
func.func private @renew_in(%box: memref<!m>, %grows: i1) {
  %m = memref.load %box[] : memref<!m>
  %r = call @renew(%m, %grows) : (!m, i1) -> !m
  return
}

func.func private @work(%m: !m, %c: i1) -> !m {
  %c16 = arith.constant 16 : index
  %spare = memref.alloc() : !m
  %chosen = arith.select %c, %m, %spare : !m
  %r = call @renew(%chosen, %c) : (!m, i1) -> !m
  %arena = memref.alloc() : memref<32xi8>
  %view = memref.view %arena[%c16][] : memref<32xi8> to !m
  %either = arith.select %c, %r, %view : !m
  scf.if %c {
    memref.dealloc %arena : memref<32xi8>
  }
  return %r : !m
}

func.func @main() {
  %true = arith.constant true
  %m = memref.alloc() : !m
  %r = call @work(%m, %true) : (!m, i1) -> !m
  memref.dealloc %r : !m
  return
}
