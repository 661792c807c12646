// A clone would read through the poison.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @try(%ok: i1) -> !m {
  %k7 = arith.constant 7 : i32
  %r = scf.if %ok -> !m {
    %a = memref.alloc() : !m
    linalg.fill ins(%k7 : i32) outs(%a : !m)
    scf.yield %a : !m
  } else {
    %u = ub.poison : !m
    scf.yield %u : !m
  }
  return %r : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %false = arith.constant false
  %r = call @try(%false) : (i1) -> !m
  scf.if %false {
    %p1 = memref.load %r[%c0] : !m
    vector.print %p1 : i32
  }
  vector.print %k1 : i32
  return
}
