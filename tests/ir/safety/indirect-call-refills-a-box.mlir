// The callee frees what the box holds and stores a new buffer, which only a pool could free.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

func.func private @refill(%box: !box) {
  %old = memref.load %box[] : !box
  memref.dealloc %old : !m
  %new = memref.alloc() : !m
  memref.store %new, %box[] : !box
  return
}

// This one returns what it leaves, too.
func.func private @grow(%box: !box, %grows: i1) -> !m {
  %old = memref.load %box[] : !box
  %r = scf.if %grows -> !m {
    memref.dealloc %old : !m
    %new = memref.alloc() : !m
    scf.yield %new : !m
  } else {
    scf.yield %old : !m
  }
  memref.store %r, %box[] : !box
  return %r : !m
}

// Only the ledger makes this one need a pool.
func.func private @try_to_fill(%box: !box, %fails: i1) -> i1 {
  %new = memref.alloc() : !m
  memref.store %new, %box[] : !box
  scf.if %fails {
    memref.dealloc %new : !m
  }
  return %fails : i1
}

func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  %other = memref.alloca() : !box
  %try = func.constant @try_to_fill : (!box, i1) -> i1
  %failed = func.call_indirect %try(%other, %false) : (!box, i1) -> i1
  %m = memref.alloc() : !m
  %box = memref.alloca() : !box
  memref.store %m, %box[] : !box
  %f = func.constant @refill : (!box) -> ()
  func.call_indirect %f(%box) : (!box) -> ()
  %grown = call @grow(%box, %true) : (!box, i1) -> !m
  return
}
