// The callee returns an argument that may be poison, so nothing may copy that.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes 'buffer-results-to-out-params,buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @pass(%m: !m, %ok: i1) -> !m {
  %c0 = arith.constant 0 : index
  scf.if %ok {
    %p1 = memref.load %m[%c0] : !m
    vector.print %p1 : i32
  }
  return %m : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %true = arith.constant true
  %false = arith.constant false
  %p = ub.poison : !m
  %r = func.call @pass(%p, %false) : (!m, i1) -> !m
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  %q = func.call @pass(%a, %true) : (!m, i1) -> !m
  %p2 = memref.load %q[%c0] : !m
  vector.print %p2 : i32
  return
}
