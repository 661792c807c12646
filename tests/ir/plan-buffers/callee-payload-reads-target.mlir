// The payload loads the old contents, so the call does not start a new value.
// RUN: differential --file %s --passes 'plan-buffers' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s -p 'plan-buffers' | tests/execute | xargs | grep -x '4 4 4 4'

!m = memref<4xi32>
#id = affine_map<(d0) -> (d0)>
func.func private @bump(%b: !m) {
  %k1 = arith.constant 1 : i32
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%b : !m) {
  ^bb0(%o: i32):
    %i = linalg.index 0 : index
    %x = memref.load %b[%i] : !m
    %y = arith.addi %x, %k1 : i32
    linalg.yield %y : i32
  }
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k3 = arith.constant 3 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k3 : i32) outs(%a : !m)
  call @bump(%a) : (!m) -> ()
  %n2 = memref.dim %a, %c0 : !m
  scf.for %i2 = %c0 to %n2 step %c1 {
    %v2 = memref.load %a[%i2] : !m
    vector.print %v2 : i32
  }
  memref.dealloc %a : !m
  return
}
