// One return gives the freed argument and another a new buffer, so no caller may claim the result.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @replace(%m: !m, %fails: i1) -> !m {
  memref.dealloc %m : !m
  cf.cond_br %fails, ^failed, ^done
^failed:
  return %m : !m
^done:
  %new = memref.alloc() : !m
  return %new : !m
}

func.func private @try(%fails: i1) -> !m {
  %m = memref.alloc() {bufferization.manual_deallocation} : !m
  %r = call @replace(%m, %fails) : (!m, i1) -> !m
  return %r : !m
}

func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  %failed = call @try(%true) : (i1) -> !m
  %new = call @try(%false) : (i1) -> !m
  return
}
