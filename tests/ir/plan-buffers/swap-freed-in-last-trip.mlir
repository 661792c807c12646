// The last iteration frees the target, so no copy into it can follow the loop.
// RUN: differential --file %s --passes 'plan-buffers' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s -p 'plan-buffers' | tests/execute | xargs | grep -x '10 9 8 7 14 15 16 17 24 23 22 21'

!m = memref<4xi32>
#id = affine_map<(d0) -> (d0)>
#rev = affine_map<(d0) -> (3 - d0)>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %k7 = arith.constant 7 : i32
  %h = memref.alloc() : !m
  %t = memref.alloc() : !m
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%h : !m) {
  ^bb0(%o339: i32):
    %i339 = linalg.index 0 : index
    %v339 = arith.index_cast %i339 : index to i32
    linalg.yield %v339 : i32
  }
  scf.for %i = %c0 to %c3 step %c1 {
    linalg.generic {indexing_maps = [#rev, #id], iterator_types = ["parallel"]} ins(%h : !m) outs(%t : !m) {
    ^bb0(%x340: i32, %o340: i32):
      %v340 = arith.addi %x340, %k7 : i32
      linalg.yield %v340 : i32
    }
    %n341 = memref.dim %t, %c0 : !m
    scf.for %i341 = %c0 to %n341 step %c1 {
      %v341 = memref.load %t[%i341] : !m
      vector.print %v341 : i32
    }
    memref.copy %t, %h : !m to !m
    %last = arith.cmpi eq, %i, %c2 : index
    scf.if %last {
      memref.dealloc %h : !m
    }
  }
  memref.dealloc %t : !m
  return
}
