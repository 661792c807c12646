// The result is in the caller's pool or a global's buffer, and never the caller's to free.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!b = memref<memref<4xi32>>
memref.global "private" @slot : !b = uninitialized

func.func private @make(%s: !b, %c: i1) -> !m {
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %r = scf.if %c -> !m {
    %g = memref.get_global @slot : !b
    %a = memref.alloc() : !m
    linalg.fill ins(%k1 : i32) outs(%a : !m)
    memref.store %a, %g[] : !b
    scf.yield %a : !m
  } else {
    %b = memref.alloc() : !m
    linalg.fill ins(%k2 : i32) outs(%b : !m)
    memref.store %b, %s[] : !b
    scf.yield %b : !m
  }
  return %r : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k5 = arith.constant 5 : i32
  %k6 = arith.constant 6 : i32
  %true = arith.constant true
  %false = arith.constant false
  %s = memref.alloca() : !b
  %a = func.call @make(%s, %true) : (!b, i1) -> !m
  linalg.fill ins(%k5 : i32) outs(%a : !m)
  %b = func.call @make(%s, %false) : (!b, i1) -> !m
  linalg.fill ins(%k6 : i32) outs(%b : !m)
  %x = memref.load %s[] : !b
  %p1 = memref.load %x[%c0] : !m
  vector.print %p1 : i32
  %g = memref.get_global @slot : !b
  %y = memref.load %g[] : !b
  %p2 = memref.load %y[%c0] : !m
  vector.print %p2 : i32
  return
}
