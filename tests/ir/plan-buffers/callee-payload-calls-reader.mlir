// The payload has another function load the old contents, so the copy is needed.
// RUN: differential --file %s --passes 'plan-buffers' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s -p 'plan-buffers' | tests/execute | xargs | grep -x '1 2 3 4 0 1 2 3'

!m = memref<4xi32>
#id = affine_map<(d0) -> (d0)>
func.func private @get(%b: !m, %i: index) -> i32 {
  %x = memref.load %b[%i] : !m
  return %x : i32
}
func.func private @f(%b: !m) {
  %k1 = arith.constant 1 : i32
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%b : !m) {
  ^bb0(%o: i32):
    %i = linalg.index 0 : index
    %x = func.call @get(%b, %i) : (!m, index) -> i32
    %y = arith.addi %x, %k1 : i32
    linalg.yield %y : i32
  }
  return
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : !m
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%a : !m) {
  ^bb0(%o211: i32):
    %i211 = linalg.index 0 : index
    %v211 = arith.index_cast %i211 : index to i32
    linalg.yield %v211 : i32
  }
  %b = memref.alloc() : !m
  memref.copy %a, %b : !m to !m
  call @f(%b) : (!m) -> ()
  %n214 = memref.dim %b, %c0 : !m
  scf.for %i214 = %c0 to %n214 step %c1 {
    %v214 = memref.load %b[%i214] : !m
    vector.print %v214 : i32
  }
  %n215 = memref.dim %a, %c0 : !m
  scf.for %i215 = %c0 to %n215 step %c1 {
    %v215 = memref.load %a[%i215] : !m
    vector.print %v215 : i32
  }
  memref.dealloc %a : !m
  memref.dealloc %b : !m
  return
}
