// The loop allocates nothing, and the module has its frees already, so nothing would free a pair.
// RUN: differential --file %s --passes 'plan-buffers' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s -p 'plan-buffers' | tests/execute | xargs | grep -x '0 1 2 3 1 2 3 4'

!m = memref<4xi32>
#id = affine_map<(d0) -> (d0)>
#rev = affine_map<(d0) -> (3 - d0)>
memref.global "private" constant @g : !m = dense<[1, 2, 3, 4]>
func.func private @f(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %g = memref.get_global @g : !m
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%o = %g) -> !m {
    %t = memref.alloc() : !m
    linalg.generic {indexing_maps = [#rev, #id], iterator_types = ["parallel"]} ins(%o : !m) outs(%t : !m) {
    ^bb0(%x92: i32, %o92: i32):
      %v92 = arith.addi %x92, %k7 : i32
      linalg.yield %v92 : i32
    }
    scf.yield %t : !m
  }
  %n93 = memref.dim %r, %c0 : !m
  scf.for %i93 = %c0 to %n93 step %c1 {
    %v93 = memref.load %r[%i93] : !m
    vector.print %v93 : i32
  }
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = memref.alloc() : !m
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%z : !m) {
  ^bb0(%o95: i32):
    %i95 = linalg.index 0 : index
    %v95 = arith.index_cast %i95 : index to i32
    linalg.yield %v95 : i32
  }
  %n96 = memref.dim %z, %c0 : !m
  scf.for %i96 = %c0 to %n96 step %c1 {
    %v96 = memref.load %z[%i96] : !m
    vector.print %v96 : i32
  }
  memref.dealloc %z : !m
  call @f(%c0) : (index) -> ()
  return
}
