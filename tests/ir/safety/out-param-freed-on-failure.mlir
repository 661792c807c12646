// The result has been freed when the function reports a failure, so nothing may copy it.
// RUN: differential --file %s --passes 'buffer-results-to-out-params,buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @parse(%n: index) -> (!m, i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %true = arith.constant true
  %false = arith.constant false
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  %bad = arith.cmpi eq, %n, %c0 : index
  cf.cond_br %bad, ^fail(%a : !m), ^more
^more:
  %b = memref.alloc() : !m
  linalg.fill ins(%k2 : i32) outs(%b : !m)
  %worse = arith.cmpi eq, %n, %c1 : index
  cf.cond_br %worse, ^fail(%b : !m), ^ok
^ok:
  memref.dealloc %a : !m
  return %b, %true : !m, i1
^fail(%x: !m):
  memref.dealloc %x : !m
  return %x, %false : !m, i1
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c1 {
    %r:2 = func.call @parse(%i) : (index) -> (!m, i1)
    scf.if %r#1 {
      %p1 = memref.load %r#0[%c0] : !m
      vector.print %p1 : i32
      memref.dealloc %r#0 : !m
    }
  }
  return
}
