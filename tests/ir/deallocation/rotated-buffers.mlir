// RUN: differential --file %s --no-leaks --passes buffer-deallocation-pipeline

// Each loop yields one carried buffer twice, which joins its arguments one after another.
!m = memref<1xi32>
memref.global "private" constant @seven : !m = dense<7>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %seven = memref.get_global @seven : !m
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %c = memref.alloc() : !m
  %outer:4 = scf.for %i = %c0 to %c2 step %c1
      iter_args(%p = %a, %q = %seven, %r = %b, %s = %c) -> (!m, !m, !m, !m) {
    %d = memref.alloc() : !m
    %e = memref.alloc() : !m
    %inner:4 = scf.for %j = %c0 to %c2 step %c1
        iter_args(%t = %p, %u = %seven, %v = %d, %w = %e) -> (!m, !m, !m, !m) {
      memref.store %one, %t[%c0] : !m
      scf.yield %v, %seven, %w, %v : !m, !m, !m, !m
    }
    memref.store %one, %r[%c0] : !m
    scf.yield %inner#0, %r, %s, %r : !m, !m, !m, !m
  }
  return
}
