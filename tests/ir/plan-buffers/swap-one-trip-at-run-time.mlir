// The loop runs once, so the caller frees all that it allocates, and would not free a second buffer.
// RUN: differential --file %s --passes 'plan-buffers' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s -p 'plan-buffers' | tests/execute | xargs | grep -x '11 10 9 8'

!m = memref<4xi32>
#id = affine_map<(d0) -> (d0)>
#rev = affine_map<(d0) -> (3 - d0)>
memref.global "private" constant @g : !m = dense<[1, 2, 3, 4]>
func.func private @f(%n: index) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %g = memref.get_global @g : !m
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%o = %g) -> !m {
    %t = memref.alloc() : !m
    linalg.generic {indexing_maps = [#rev, #id], iterator_types = ["parallel"]} ins(%o : !m) outs(%t : !m) {
    ^bb0(%x364: i32, %o364: i32):
      %v364 = arith.addi %x364, %k7 : i32
      linalg.yield %v364 : i32
    }
    scf.yield %t : !m
  }
  return %r : !m
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = call @f(%c1) : (index) -> !m
  %n365 = memref.dim %r, %c0 : !m
  scf.for %i365 = %c0 to %n365 step %c1 {
    %v365 = memref.load %r[%i365] : !m
    vector.print %v365 : i32
  }
  memref.dealloc %r : !m
  return
}
