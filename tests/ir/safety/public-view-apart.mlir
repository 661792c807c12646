// The write and the read do not meet, so a clone changes no value.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!h = memref<2xi32, strided<[1], offset: 2>>

func.func @tail(%m: !m) -> !h {
  %v = memref.subview %m[2][2][1] : !m to !h
  return %v : !h
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  %v = call @tail(%a) : (!m) -> !h
  memref.store %k7, %v[%c0] : !h
  %p1 = memref.load %a[%c0] : !m
  vector.print %p1 : i32
  return
}
