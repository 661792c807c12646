// The second cast holds for the temporary, and would not for the strided target of its copy.
// RUN: differential --file %s --passes 'plan-buffers' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s -p 'plan-buffers' | tests/execute | xargs | grep -x '1 0 1 1 1 2 1 3'

!m = memref<4xi32>
!m8 = memref<8xi32>
!s = memref<4xi32, strided<[?], offset: ?>>
!e = memref<4xi32, strided<[2], offset: 1>>
#id = affine_map<(d0) -> (d0)>
func.func private @f(%o: !s) {
  %t = memref.alloc() : !m
  %a = memref.cast %t : !m to !s
  %b = memref.cast %a : !s to !m
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%b : !m) {
  ^bb0(%o1: i32):
    %i1 = linalg.index 0 : index
    %v1 = arith.index_cast %i1 : index to i32
    linalg.yield %v1 : i32
  }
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
  %n6 = memref.dim %big, %c0 : !m8
  scf.for %i6 = %c0 to %n6 step %c1 {
    %v6 = memref.load %big[%i6] : !m8
    vector.print %v6 : i32
  }
  memref.dealloc %big : !m8
  return
}
