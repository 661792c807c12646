// The copy makes the two names agree even if the result is a clone, so this is no error.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func @same(%m: !m) -> !m {
  return %m : !m
}

func.func @main() {
  %k = arith.constant 5 : i32
  %m = memref.alloc() : !m
  %r = call @same(%m) : (!m) -> !m
  affine.store %k, %r[0] : !m
  memref.copy %r, %m : !m to !m
  %x = affine.load %r[0] : !m
  vector.print %x : i32
  return
}
