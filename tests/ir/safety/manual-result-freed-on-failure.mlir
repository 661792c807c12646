// Callers free a manual buffer that they get as a result, but not if its function has.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @or_fail(%fails: i1) -> !m {
  %m = memref.alloc() {bufferization.manual_deallocation} : !m
  cf.cond_br %fails, ^failed, ^done
^failed:
  memref.dealloc %m : !m
  return %m : !m
^done:
  return %m : !m
}

func.func private @or_another(%fails: i1) -> !m {
  %m = memref.alloc() {bufferization.manual_deallocation} : !m
  %r = scf.if %fails -> !m {
    memref.dealloc %m : !m
    %other = memref.alloc() {bufferization.manual_deallocation} : !m
    scf.yield %other : !m
  } else {
    scf.yield %m : !m
  }
  return %r : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 2 {
    %fails = arith.cmpi eq, %i, %c0 : index
    %a = func.call @or_fail(%fails) : (i1) -> !m
    %b = func.call @or_another(%fails) : (i1) -> !m
  }
  return
}
