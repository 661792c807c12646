// The callee gives its argument back, so it may not free that after copying it out.
// RUN: differential --file %s --passes 'buffer-results-to-out-params' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @replace_if(%m: !m, %c: i1) -> !m {
  %c0 = arith.constant 0 : index
  %k2 = arith.constant 2 : i32
  %k7 = arith.constant 7 : i32
  %t = memref.alloc() : !m
  linalg.fill ins(%k2 : i32) outs(%t : !m)
  %p1 = memref.load %t[%c0] : !m
  vector.print %p1 : i32
  memref.dealloc %t : !m
  %r = scf.if %c -> !m {
    memref.dealloc %m : !m
    %n = memref.alloc() : !m
    linalg.fill ins(%k7 : i32) outs(%n : !m)
    scf.yield %n : !m
  } else {
    scf.yield %m : !m
  }
  return %r : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %false = arith.constant false
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  %r = func.call @replace_if(%a, %false) : (!m, i1) -> !m
  %p2 = memref.load %r[%c0] : !m
  vector.print %p2 : i32
  %p3 = memref.load %a[%c0] : !m
  vector.print %p3 : i32
  memref.dealloc %a : !m
  return
}
