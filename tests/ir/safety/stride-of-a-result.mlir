// The caller looks at the result's stride, which a clone would change.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!y = memref<2xi32, strided<[?], offset: ?>>
!e = memref<2xi32, strided<[2], offset: 1>>

func.func private @odd(%m: !m) -> !y {
  %v = memref.subview %m[1] [2] [2] : !m to !e
  %r = memref.cast %v : !e to !y
  return %r : !y
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  memref.store %k7, %a[%c3] : !m
  %r = call @odd(%a) : (!m) -> !y

  %base, %o, %n, %s = memref.extract_strided_metadata %r : !y -> memref<i32>, index, index, index
  %unit = arith.cmpi eq, %s, %c1 : index
  %z = arith.select %unit, %k1, %k7 : i32
  vector.print %z : i32
  return
}
