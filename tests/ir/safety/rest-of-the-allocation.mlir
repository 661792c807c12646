// The caller reaches other elements through the result, so no clone may stand for it.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @tail(%m: !m) -> memref<2xi32, strided<[1], offset: ?>> {
  %c2 = arith.constant 2 : index
  %v = memref.subview %m[%c2][2][1] : !m to memref<2xi32, strided<[1], offset: ?>>
  return %v : memref<2xi32, strided<[1], offset: ?>>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  memref.store %k7, %a[%c2] : !m
  %v = call @tail(%a) : (!m) -> memref<2xi32, strided<[1], offset: ?>>
  %w = memref.reinterpret_cast %v to offset: [0], sizes: [4], strides: [1] : memref<2xi32, strided<[1], offset: ?>> to !m
  %p1 = memref.load %w[%c0] : !m
  vector.print %p1 : i32
  %p2 = memref.load %w[%c3] : !m
  vector.print %p2 : i32
  return
}
