// An arena that the input allocates in a loop of branches.
// RUN: bufd-opt %s --explain --verify-diagnostics -o /dev/null

func.func @f(%x: f32, %again: i1) {
  %c0 = arith.constant 0 : index
  cf.br ^loop
^loop:
  // expected-remark @below {{allocates 16 bytes (memref<16xi8>) in a loop}}
  %arena = memref.alloc() : memref<16xi8>
  %view = memref.view %arena[%c0][] : memref<16xi8> to memref<4xf32>
  memref.store %x, %view[%c0] : memref<4xf32>
  memref.dealloc %arena : memref<16xi8>
  cf.cond_br %again, ^loop, ^done
^done:
  return
}
