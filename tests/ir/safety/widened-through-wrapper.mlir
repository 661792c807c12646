// A caller reaches past a view that a function only passes on, so its callee may not clone.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @head(%a: !m) -> memref<2xi32, strided<[1]>> {
  %v = memref.subview %a[0][2][1] : !m to memref<2xi32, strided<[1]>>
  return %v : memref<2xi32, strided<[1]>>
}

func.func private @make() -> memref<2xi32, strided<[1]>> {
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k7 : i32) outs(%a : !m)
  %v = call @head(%a) : (!m) -> memref<2xi32, strided<[1]>>
  return %v : memref<2xi32, strided<[1]>>
}

func.func @main() {
  %c3 = arith.constant 3 : index
  %v = call @make() : () -> memref<2xi32, strided<[1]>>
  %w = memref.reinterpret_cast %v to offset: [0], sizes: [4], strides: [1] : memref<2xi32, strided<[1]>> to !m
  %p1 = memref.load %w[%c3] : !m
  vector.print %p1 : i32
  return
}
