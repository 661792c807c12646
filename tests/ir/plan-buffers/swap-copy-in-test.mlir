// The test of the loop copies last of all, so both buffers have the new value afterwards.
// RUN: differential --file %s --passes 'plan-buffers' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s -p 'plan-buffers' | tests/execute | xargs | grep -x '24 23 22 21'

!m = memref<4xi32>
#id = affine_map<(d0) -> (d0)>
#rev = affine_map<(d0) -> (3 - d0)>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %k7 = arith.constant 7 : i32
  %h = memref.alloc() : !m
  %t = memref.alloc() : !m
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%h : !m) {
  ^bb0(%o6: i32):
    %i6 = linalg.index 0 : index
    %v6 = arith.index_cast %i6 : index to i32
    linalg.yield %v6 : i32
  }
  %r = scf.while (%i = %c0) : (index) -> index {
    linalg.generic {indexing_maps = [#rev, #id], iterator_types = ["parallel"]} ins(%h : !m) outs(%t : !m) {
    ^bb0(%x7: i32, %o7: i32):
      %v7 = arith.addi %x7, %k7 : i32
      linalg.yield %v7 : i32
    }
    memref.copy %t, %h : !m to !m
    %j = arith.addi %i, %c1 : index
    %go = arith.cmpi ult, %j, %c3 : index
    scf.condition(%go) %j : index
  } do {
  ^bb0(%j: index):
    scf.yield %j : index
  }
  %n9 = memref.dim %t, %c0 : !m
  scf.for %i9 = %c0 to %n9 step %c1 {
    %v9 = memref.load %t[%i9] : !m
    vector.print %v9 : i32
  }
  memref.dealloc %t : !m
  memref.dealloc %h : !m
  return
}
