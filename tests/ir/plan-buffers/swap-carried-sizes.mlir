// The loop frees a reshape, and not the carried buffer that gives its sizes.
// RUN: differential --file %s --passes 'plan-buffers,buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s -p 'plan-buffers,buffer-deallocation-pipeline' | tests/execute | xargs | grep -x '1 1 1 1 1 1 1 1 1 1 1 1 4'

!m = memref<4xi32>
!d = memref<?xi32>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %k1 = arith.constant 1 : i32
  %s = memref.alloc() : memref<1xindex>
  memref.store %c4, %s[%c0] : memref<1xindex>
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%old = %s) -> memref<1xindex> {
    %b = memref.alloc() : !m
    linalg.fill ins(%k1 : i32) outs(%b : !m)
    %v = memref.reshape %b(%old) : (!m, memref<1xindex>) -> !d
    %n63 = memref.dim %v, %c0 : !d
    scf.for %i63 = %c0 to %n63 step %c1 {
      %v63 = memref.load %v[%i63] : !d
      vector.print %v63 : i32
    }
    memref.dealloc %v : !d
    %new = memref.alloc() : memref<1xindex>
    memref.store %c4, %new[%c0] : memref<1xindex>
    scf.yield %new : memref<1xindex>
  }
  %x = memref.load %s[%c0] : memref<1xindex>
  vector.print %x : index
  memref.dealloc %s : memref<1xindex>
  return
}
