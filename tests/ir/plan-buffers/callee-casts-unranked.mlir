// The callee counts on strides that its unranked argument leaves open, so it cannot take a slice.
// RUN: differential --file %s --passes 'plan-buffers' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s -p 'plan-buffers' | tests/execute | xargs | grep -x '1 0 1 1 1 2 1 3'

!m = memref<4xi32>
!m8 = memref<8xi32>
!s = memref<4xi32, strided<[?], offset: ?>>
!e = memref<4xi32, strided<[2], offset: 1>>
#id = affine_map<(d0) -> (d0)>
func.func private @g(%a: memref<*xi32>) {
  %b = memref.cast %a : memref<*xi32> to !m
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%b : !m) {
  ^bb0(%o423: i32):
    %i423 = linalg.index 0 : index
    %v423 = arith.index_cast %i423 : index to i32
    linalg.yield %v423 : i32
  }
  return
}
func.func private @f(%o: !s) {
  %t = memref.alloc() : !m
  %a = memref.cast %t : !m to memref<*xi32>
  call @g(%a) : (memref<*xi32>) -> ()
  memref.copy %t, %o : !m to !s
  memref.dealloc %t : !m
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %big = memref.alloc() : !m8
  linalg.fill ins(%k1 : i32) outs(%big : !m8)
  %v = memref.subview %big[1] [4] [2] : !m8 to !e
  %w = memref.cast %v : !e to !s
  call @f(%w) : (!s) -> ()
  %n429 = memref.dim %big, %c0 : !m8
  scf.for %i429 = %c0 to %n429 step %c1 {
    %v429 = memref.load %big[%i429] : !m8
    vector.print %v429 : i32
  }
  memref.dealloc %big : !m8
  return
}
