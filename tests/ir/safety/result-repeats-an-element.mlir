// All elements of the result are one, and in a clone they would not be.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!s = memref<?xi32, strided<[?], offset: ?>>

func.func private @spread(%m: !m) -> !s {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %v = memref.reinterpret_cast %m to offset: [%c0], sizes: [%c4], strides: [%c0] : !m to !s
  return %v : !s
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  %r = call @spread(%a) : (!m) -> !s
  memref.store %k7, %r[%c0] : !s
  %p1 = memref.load %r[%c1] : !s
  vector.print %p1 : i32
  return
}
