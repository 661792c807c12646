// A caller counts on the strides of a constant that comes through two functions.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!s = memref<2xi32, strided<[?], offset: ?>>
memref.global "private" constant @table : memref<2x4xi32> = dense<[[1,2,3,4],[5,6,7,8]]>
!c = memref<2xi32, strided<[4], offset: ?>>

func.func private @column(%j: index) -> !s {
  %t = memref.get_global @table : memref<2x4xi32>
  %v = memref.subview %t[0, %j][2, 1][1, 1] : memref<2x4xi32> to !c
  %w = memref.cast %v : !c to !s
  return %w : !s
}

func.func private @second() -> !s {
  %c1 = arith.constant 1 : index
  %v = call @column(%c1) : (index) -> !s
  return %v : !s
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %v = call @second() : () -> !s
  %w = memref.cast %v : !s to !c
  %p1 = memref.load %w[%c1] : !c
  vector.print %p1 : i32
  return
}
