// The results may be one allocation, and the program frees just the first.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!d = memref<?xi32>

func.func private @two(%c: i1) -> (!m, !m) {
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  %b = memref.alloc() : !m
  linalg.fill ins(%k7 : i32) outs(%b : !m)
  return %a, %b : !m, !m
}

func.func private @same() -> (!m, !d) {
  %k1 = arith.constant 1 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  %v = memref.cast %a : !m to !d
  return %a, %v : !m, !d
}

func.func private @maybe(%c: i1) -> (!m, !m) {
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  %b = scf.if %c -> !m {
    scf.yield %a : !m
  } else {
    %n = memref.alloc() : !m
    linalg.fill ins(%k7 : i32) outs(%n : !m)
    scf.yield %n : !m
  }
  return %a, %b : !m, !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %false = arith.constant false
  %s:2 = call @same() : () -> (!m, !d)
  %p1 = memref.load %s#0[%c0] : !m
  vector.print %p1 : i32
  memref.dealloc %s#1 : !d
  %r:2 = call @maybe(%false) : (i1) -> (!m, !m)
  %p2 = memref.load %r#1[%c0] : !m
  vector.print %p2 : i32
  memref.dealloc %r#0 : !m
  return
}
