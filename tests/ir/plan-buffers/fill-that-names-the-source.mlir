// The fill has a slice of the source as an operand, so it cannot move above the source.
// RUN: differential --file %s --passes 'plan-buffers' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s -p 'plan-buffers' | tests/execute | xargs | grep -x '9 9 0 1 2 3 9 9'

!m = memref<4xi32>
!m8 = memref<8xi32>
#id = affine_map<(d0) -> (d0)>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k9 = arith.constant 9 : i32
  %t = memref.alloc() : !m
  %big = memref.alloc() : !m8
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%t : !m) {
  ^bb0(%o74: i32):
    %i74 = linalg.index 0 : index
    %v74 = arith.index_cast %i74 : index to i32
    linalg.yield %v74 : i32
  }
  %p = memref.subview %t[0] [2] [1] : !m to memref<2xi32, strided<[1]>>
  linalg.generic {indexing_maps = [affine_map<(d0) -> (0)>, #id], iterator_types = ["parallel"]} ins(%p : memref<2xi32, strided<[1]>>) outs(%big : !m8) {
  ^bb0(%x: i32, %o: i32):
    linalg.yield %k9 : i32
  }
  %u = memref.subview %big[2] [4] [1] : !m8 to memref<4xi32, strided<[1], offset: 2>>
  memref.copy %t, %u : !m to memref<4xi32, strided<[1], offset: 2>>
  %n76 = memref.dim %big, %c0 : !m8
  scf.for %i76 = %c0 to %n76 step %c1 {
    %v76 = memref.load %big[%i76] : !m8
    vector.print %v76 : i32
  }
  memref.dealloc %t : !m
  memref.dealloc %big : !m8
  return
}
