// The caller frees the result only where it is no poison.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes 'buffer-results-to-out-params' --no-leaks | grep '0 failed, 0 refused'

!d = memref<?xi32>

func.func private @find(%n: index) -> (!d, i1) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k3 = arith.constant 3 : i32
  %hit = arith.cmpi eq, %n, %c1 : index
  %r = scf.if %hit -> !d {
    %a = memref.alloc(%c4) : !d
    linalg.fill ins(%k3 : i32) outs(%a : !d)
    scf.yield %a : !d
  } else {
    %p = ub.poison : !d
    scf.yield %p : !d
  }
  return %r, %hit : !d, i1
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c1 {
    %r:2 = func.call @find(%i) : (index) -> (!d, i1)
    scf.if %r#1 {
      %p1 = memref.load %r#0[%c0] : !d
      vector.print %p1 : i32
      memref.dealloc %r#0 : !d
    }
  }
  return
}
