// A global keeps the argument, but not the new buffer that may be returned in its place.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!b = memref<memref<4xi32>>
memref.global "private" @last : !b = uninitialized

func.func private @step(%m: !m, %c: i1) -> !m {
  %k7 = arith.constant 7 : i32
  %g = memref.get_global @last : !b
  memref.store %m, %g[] : !b
  %r = scf.if %c -> !m {
    scf.yield %m : !m
  } else {
    %n = memref.alloc() : !m
    linalg.fill ins(%k7 : i32) outs(%n : !m)
    scf.yield %n : !m
  }
  return %r : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %k3 = arith.constant 3 : i32
  %true = arith.constant true
  %false = arith.constant false
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  %r = func.call @step(%a, %true) : (!m, i1) -> !m
  linalg.fill ins(%k3 : i32) outs(%r : !m)
  %p1 = memref.load %a[%c0] : !m
  vector.print %p1 : i32
  %q = func.call @step(%a, %false) : (!m, i1) -> !m
  %p2 = memref.load %q[%c0] : !m
  vector.print %p2 : i32
  return
}
