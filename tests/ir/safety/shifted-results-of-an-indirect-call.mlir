// The addresses of the results differ, though they are one allocation.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!y = memref<64xi8>

func.func private @part() -> (!m, !m) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %a = memref.alloc() : !y
  %x = memref.view %a[%c0][] : !y to !m
  %z = memref.view %a[%c16][] : !y to !m
  linalg.fill ins(%k1 : i32) outs(%x : !m)
  linalg.fill ins(%k2 : i32) outs(%z : !m)
  return %x, %z : !m, !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %f = func.constant @part : () -> (!m, !m)
  %r:2 = func.call_indirect %f() : () -> (!m, !m)
  %p1 = memref.load %r#0[%c0] : !m
  vector.print %p1 : i32
  %p2 = memref.load %r#1[%c0] : !m
  vector.print %p2 : i32
  return
}
