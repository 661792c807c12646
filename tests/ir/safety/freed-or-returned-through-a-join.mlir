// The program frees the buffer on one path, and on the other it must pass to the caller.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @f(%arg: !m, %ok: i1) -> !m {
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k7 : i32) outs(%a : !m)
  %r = scf.if %ok -> !m {
    scf.yield %a : !m
  } else {
    memref.dealloc %a : !m
    scf.yield %arg : !m
  }
  return %r : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %true = arith.constant true
  %x = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%x : !m)
  %r = call @f(%x, %true) : (!m, i1) -> !m
  %p1 = memref.load %r[%c0] : !m
  vector.print %p1 : i32
  return
}
