// In one pool, the free of what one buffer holds would seem to be for what the other holds too.
// RUN: differential --file %s --passes 'plan-buffers{arena},buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s -p 'plan-buffers{arena},buffer-deallocation-pipeline' | tests/execute | xargs | grep -x '0 1 2 3 4 4 4 4'

!m = memref<4xi32>
#id = affine_map<(d0) -> (d0)>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %k4 = arith.constant 4 : i32
  %x = memref.alloc() : !m
  linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%x : !m) {
  ^bb0(%o422: i32):
    %i422 = linalg.index 0 : index
    %v422 = arith.index_cast %i422 : index to i32
    linalg.yield %v422 : i32
  }
  %y = memref.alloc() : !m
  linalg.fill ins(%k4 : i32) outs(%y : !m)
  %a = memref.alloc(%c64) : memref<?xi8>
  %b = memref.alloc(%c64) : memref<?xi8>
  %p = memref.view %a[%c0][] : memref<?xi8> to memref<!m>
  %q = memref.view %b[%c0][] : memref<?xi8> to memref<!m>
  memref.store %x, %p[] : memref<!m>
  memref.store %y, %q[] : memref<!m>
  %l = memref.load %p[] : memref<!m>
  %k = memref.load %q[] : memref<!m>
  %n425 = memref.dim %l, %c0 : !m
  scf.for %i425 = %c0 to %n425 step %c1 {
    %v425 = memref.load %l[%i425] : !m
    vector.print %v425 : i32
  }
  %n426 = memref.dim %k, %c0 : !m
  scf.for %i426 = %c0 to %n426 step %c1 {
    %v426 = memref.load %k[%i426] : !m
    vector.print %v426 : i32
  }
  memref.dealloc %l : !m
  return
}
