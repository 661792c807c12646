// A clone with this layout has its first element last.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!r = memref<4xi32, strided<[-1], offset: 3>>

func.func private @rev(%m: !m) -> !r {
  %v = memref.reinterpret_cast %m to offset: [3], sizes: [4], strides: [-1] : !m to !r
  return %v : !r
}

// No clone could have this layout, and a private function needs none.
!below = memref<2xi32, strided<[-1]>>
func.func private @never_called(%m: !below) -> !below {
  return %m : !below
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  memref.store %k7, %a[%c3] : !m
  %v = call @rev(%a) : (!m) -> !r
  %p1 = memref.load %v[%c0] : !r
  vector.print %p1 : i32
  %p2 = memref.load %v[%c3] : !r
  vector.print %p2 : i32
  return
}
