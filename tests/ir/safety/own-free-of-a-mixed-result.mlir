// The program frees all that it allocates, so its frees must be neither lost nor refused.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>
!maker = () -> !m

memref.global "private" @fallback : !m = dense<0>

func.func private @manual_or_global(%c: i1) -> !m {
  %r = scf.if %c -> !m {
    %m = memref.alloc() {bufferization.manual_deallocation} : !m
    scf.yield %m : !m
  } else {
    %global = memref.get_global @fallback : !m
    scf.yield %global : !m
  }
  return %r : !m
}

func.func private @destroy(%box: !box) {
  %m = memref.load %box[] : !box
  memref.dealloc %m : !m
  return
}

// The free comes before the result is allocated.
func.func private @refill() -> !m {
  %box = memref.alloca() : !box
  %old = memref.alloc() : !m
  memref.store %old, %box[] : !box
  call @destroy(%box) : (!box) -> ()
  %new = memref.alloc() : !m
  memref.store %new, %box[] : !box
  return %new : !m
}

func.func @apply(%f: !maker) {
  %r = func.call_indirect %f() : !maker
  memref.dealloc %r : !m
  return
}

func.func @main() {
  %true = arith.constant true
  %r = call @manual_or_global(%true) : (i1) -> !m
  scf.if %true {
    memref.dealloc %r : !m
  }
  %f = func.constant @refill : !maker
  call @apply(%f) : (!maker) -> ()
  return
}
