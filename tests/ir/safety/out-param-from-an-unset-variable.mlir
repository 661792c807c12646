// The result is loaded from a place that only one path sets.
// RUN: differential --file %s --passes 'buffer-results-to-out-params,buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!b = memref<memref<4xi32>>

func.func private @find(%ok: i1) -> !m {
  %k3 = arith.constant 3 : i32
  %s = memref.alloca() : !b
  scf.if %ok {
    %a = memref.alloc() : !m
    linalg.fill ins(%k3 : i32) outs(%a : !m)
    memref.store %a, %s[] : !b
  }
  %r = memref.load %s[] : !b
  return %r : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c2 step %c1 {
    %ok = arith.cmpi eq, %i, %c1 : index
    %r = func.call @find(%ok) : (i1) -> !m
    scf.if %ok {
      %p1 = memref.load %r[%c0] : !m
      vector.print %p1 : i32
    }
  }
  return
}
