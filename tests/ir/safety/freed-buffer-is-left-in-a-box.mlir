// A callee leaves a freed buffer in the box, so nothing may clone or copy what is loaded from it.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes buffer-results-to-out-params,buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @same(%m: !m) -> !m {
  return %m : !m
}

func.func private @fill_or_fail(%box: memref<!m>, %fails: i1) {
  %m = memref.alloc() : !m
  memref.store %m, %box[] : memref<!m>
  scf.if %fails {
    memref.dealloc %m : !m
  }
  return
}

// The free comes after the choice, and names one of its sources.
func.func private @choose_then_free(%fails: i1) -> !m {
  %m = memref.alloc() {bufferization.manual_deallocation} : !m
  %r = scf.if %fails -> !m {
    scf.yield %m : !m
  } else {
    %other = memref.alloc() : !m
    scf.yield %other : !m
  }
  memref.dealloc %m : !m
  return %r : !m
}

func.func @main() {
  %true = arith.constant true
  %box = memref.alloca() : memref<!m>
  call @fill_or_fail(%box, %true) : (memref<!m>, i1) -> ()
  %left = memref.load %box[] : memref<!m>
  %unused = call @same(%left) : (!m) -> !m
  %failed = call @choose_then_free(%true) : (i1) -> !m
  return
}
