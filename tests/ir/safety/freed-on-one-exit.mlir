// The function frees its own buffer on one way out, under a name that may be the argument.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @f(%c: i1, %early: i1, %arg: !m) {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %b = scf.if %c -> !m {
    %a = memref.alloc() : !m
    linalg.fill ins(%k7 : i32) outs(%a : !m)
    scf.yield %a : !m
  } else {
    scf.yield %arg : !m
  }
  %p1 = memref.load %b[%c0] : !m
  vector.print %p1 : i32
  cf.cond_br %early, ^out, ^rest
^rest:
  scf.if %c {
    memref.dealloc %b : !m
  }
  return
^out:
  return
}

func.func @main() {
  %k1 = arith.constant 1 : i32
  %true = arith.constant true
  %false = arith.constant false
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  call @f(%true, %true, %a) : (i1, i1, !m) -> ()
  call @f(%true, %false, %a) : (i1, i1, !m) -> ()
  call @f(%false, %false, %a) : (i1, i1, !m) -> ()
  return
}
