// The result is a global's buffer or a new one, and the caller frees only the second.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!b = memref<memref<4xi32>>
memref.global "private" @cache : !b = uninitialized

func.func private @get(%c: i1) -> !m {
  %k7 = arith.constant 7 : i32
  %r = scf.if %c -> !m {
    %g = memref.get_global @cache : !b
    %x = memref.load %g[] : !b
    scf.yield %x : !m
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
  %k4 = arith.constant 4 : i32
  %true = arith.constant true
  %false = arith.constant false
  %g = memref.get_global @cache : !b
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  memref.store %a, %g[] : !b
  %r = func.call @get(%true) : (i1) -> !m
  linalg.fill ins(%k3 : i32) outs(%r : !m)
  %p1 = memref.load %a[%c0] : !m
  vector.print %p1 : i32
  %q = func.call @get(%false) : (i1) -> !m
  linalg.fill ins(%k4 : i32) outs(%q : !m)
  %p2 = memref.load %q[%c0] : !m
  vector.print %p2 : i32
  %p3 = memref.load %a[%c0] : !m
  vector.print %p3 : i32
  return
}
