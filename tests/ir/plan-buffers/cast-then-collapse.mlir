// The temporary is contiguous, though its cast does not say so. The target of its copy is not.
// RUN: differential --file %s --passes 'plan-buffers' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s -p 'plan-buffers' | tests/execute | xargs | grep -x '1 1 0 1 2 3 1 1 1 1 4 5 6 7 1 1 1 1 8 9 10 11 1 1 1 1 12 13 14 15 1 1'

!q = memref<4x4xi32>
!sq = memref<4x4xi32, strided<[?, ?], offset: ?>>
#id = affine_map<(d0) -> (d0)>
func.func private @f(%o: !sq) {
  %t = memref.alloc() : !q
  %a = memref.cast %t : !q to !sq
  %b = memref.collapse_shape %a [[0, 1]] : !sq into memref<16xi32, strided<[?], offset: ?>>
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%b : memref<16xi32, strided<[?], offset: ?>>) {
  ^bb0(%o22: i32):
    %i22 = linalg.index 0 : index
    %v22 = arith.index_cast %i22 : index to i32
    linalg.yield %v22 : i32
  }
  memref.copy %t, %o : !q to !sq
  memref.dealloc %t : !q
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %big = memref.alloc() : memref<4x8xi32>
  linalg.fill ins(%k1 : i32) outs(%big : memref<4x8xi32>)
  %v = memref.subview %big[0, 2] [4, 4] [1, 1] : memref<4x8xi32> to memref<4x4xi32, strided<[8, 1], offset: 2>>
  %w = memref.cast %v : memref<4x4xi32, strided<[8, 1], offset: 2>> to !sq
  call @f(%w) : (!sq) -> ()
  %fl = memref.collapse_shape %big [[0, 1]] : memref<4x8xi32> into memref<32xi32>
  %n26 = memref.dim %fl, %c0 : memref<32xi32>
  scf.for %i26 = %c0 to %n26 step %c1 {
    %v26 = memref.load %fl[%i26] : memref<32xi32>
    vector.print %v26 : i32
  }
  memref.dealloc %big : memref<4x8xi32>
  return
}
