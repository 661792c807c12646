// The slice starts at offset 0 of the copy, and would not of its source.
// RUN: differential --file %s --passes 'plan-buffers' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s -p 'plan-buffers' | tests/execute | xargs | grep -x '5'

!m = memref<4xi32>
!m8 = memref<8xi32>
!o4 = memref<4xi32, strided<[1], offset: 4>>
!od = memref<4xi32, strided<[1], offset: ?>>
#id = affine_map<(d0) -> (d0)>
func.func private @f(%o: !o4, %i: index) {
  %c1 = arith.constant 1 : index
  %t = memref.alloc() : !m
  memref.copy %o, %t : !o4 to !m
  %a = memref.subview %t[%i] [4] [1] : !m to !od
  %b = memref.cast %a : !od to !m
  %x = memref.load %b[%c1] : !m
  vector.print %x : i32
  memref.dealloc %t : !m
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %big = memref.alloc() : !m8
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%big : !m8) {
  ^bb0(%o19: i32):
    %i19 = linalg.index 0 : index
    %v19 = arith.index_cast %i19 : index to i32
    linalg.yield %v19 : i32
  }
  %v = memref.subview %big[4] [4] [1] : !m8 to !o4
  call @f(%v, %c0) : (!o4, index) -> ()
  memref.dealloc %big : !m8
  return
}
