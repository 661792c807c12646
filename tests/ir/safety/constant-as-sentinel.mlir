// The caller tells the constant by its address, so no clone may stand for it.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes 'buffer-results-to-out-params,buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
memref.global "private" constant @none : !m = dense<0>

func.func private @find(%ok: i1) -> !m {
  %k3 = arith.constant 3 : i32
  %r = scf.if %ok -> !m {
    %a = memref.alloc() : !m
    linalg.fill ins(%k3 : i32) outs(%a : !m)
    scf.yield %a : !m
  } else {
    %g = memref.get_global @none : !m
    scf.yield %g : !m
  }
  return %r : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.for %i = %c0 to %c2 step %c1 {
    %ok = arith.cmpi eq, %i, %c1 : index
    %r = func.call @find(%ok) : (i1) -> !m
    %g = memref.get_global @none : !m
    %p = memref.extract_aligned_pointer_as_index %r : !m -> index
    %q = memref.extract_aligned_pointer_as_index %g : !m -> index
    %e = arith.cmpi ne, %p, %q : index
    scf.if %e {
      %p1 = memref.load %r[%c0] : !m
      vector.print %p1 : i32
    }
  }
  return
}
