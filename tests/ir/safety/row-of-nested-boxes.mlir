// The result comes out of a box in a box. Neither box is a result, so the function frees both, also
// for a caller outside the module. And the pool that has them is no reason to clone a global.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s --buffer-deallocation-pipeline | FileCheck %s

!m = memref<4xi32>
!box = memref<!m>

memref.global "private" @state : !m = dense<1>

// CHECK-LABEL: func.func @for_outside_code
// CHECK-COUNT-2: memref.dealloc
// CHECK: return
func.func @for_outside_code(%m: !m) -> !m {
  %inner = memref.alloc() : !box
  %outer = memref.alloc() : memref<!box>
  memref.store %m, %inner[] : !box
  memref.store %inner, %outer[] : memref<!box>
  %box = memref.load %outer[] : memref<!box>
  %r = memref.load %box[] : !box
  return %r : !m
}

func.func private @through_pooled_boxes() -> !m {
  %state = memref.get_global @state : !m
  %outer = memref.alloca() : memref<!box>
  affine.for %i = 0 to 2 {
    %inner = memref.alloc() : !box
    memref.store %state, %inner[] : !box
    memref.store %inner, %outer[] : memref<!box>
  }
  %box = memref.load %outer[] : memref<!box>
  %r = memref.load %box[] : !box
  return %r : !m
}

func.func @main() {
  %k = arith.constant 7 : i32
  %r = call @through_pooled_boxes() : () -> !m
  affine.store %k, %r[0] : !m
  %state = memref.get_global @state : !m
  %x = affine.load %state[0] : !m
  vector.print %x : i32
  return
}
