// Planning removes the callee's only read of its input, which is longer than its target.
// RUN: differential --file %s --passes 'plan-buffers' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s -p 'plan-buffers' | tests/execute | xargs | grep -x '0 1 2 3 4 5 6 7 0 1'

!d = memref<?xi32>
#id = affine_map<(d0) -> (d0)>
func.func private @f(%a: !d, %b: !d) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : !d
  %u = memref.alloc(%n) : !d
  memref.copy %a, %u : !d to !d
  memref.dealloc %u : !d
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%b : !d) {
  ^bb0(%o2: i32):
    %i2 = linalg.index 0 : index
    %v2 = arith.index_cast %i2 : index to i32
    linalg.yield %v2 : i32
  }
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %a = memref.alloc(%c8) : !d
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%a : !d) {
  ^bb0(%o3: i32):
    %i3 = linalg.index 0 : index
    %v3 = arith.index_cast %i3 : index to i32
    linalg.yield %v3 : i32
  }
  %n4 = memref.dim %a, %c0 : !d
  scf.for %i4 = %c0 to %n4 step %c1 {
    %v4 = memref.load %a[%i4] : !d
    vector.print %v4 : i32
  }
  %t = memref.alloc(%c2) : !d
  call @f(%a, %t) : (!d, !d) -> ()
  memref.dealloc %a : !d
  %n6 = memref.dim %t, %c0 : !d
  scf.for %i6 = %c0 to %n6 step %c1 {
    %v6 = memref.load %t[%i6] : !d
    vector.print %v6 : i32
  }
  memref.dealloc %t : !d
  return
}
