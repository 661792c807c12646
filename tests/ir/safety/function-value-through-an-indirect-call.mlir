// The inner call can become direct only after the one that passes it its function.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!f = (!m) -> !m

func.func private @same(%m: !m) -> !m {
  return %m : !m
}

func.func private @other(%m: !m) -> !m {
  %n = memref.alloc() : !m
  return %n : !m
}

func.func private @apply(%f: !f, %m: !m) -> !m {
  %r = func.call_indirect %f(%m) : !f
  return %r : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %same = func.constant @same : !f
  %other = func.constant @other : !f
  %apply = func.constant @apply : (!f, !m) -> !m
  affine.for %i = 0 to 2 {
    %c = arith.cmpi eq, %i, %c0 : index
    %f = arith.select %c, %same, %other : !f
    %a = memref.alloc() : !m
    memref.store %k1, %a[%c0] : !m
    %r = func.call_indirect %apply(%f, %a) : (!f, !m) -> !m
    memref.store %k2, %r[%c0] : !m
    %x = memref.load %a[%c0] : !m
    vector.print %x : i32
  }
  return
}
