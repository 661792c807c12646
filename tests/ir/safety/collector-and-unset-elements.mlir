// The program makes elements of the global undefined again, and the scan still looks at them.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t
// RUN: bufd-opt %t --buffer-deallocation-pipeline | diff - %t

!m = memref<4xi32>
!boxes = memref<2x!m>

memref.global "private" @slots : !boxes = uninitialized

func.func private @half_set() -> !boxes {
  %boxes = memref.alloc() : !boxes
  %m = memref.alloc() : !m
  affine.store %m, %boxes[0] : !boxes
  return %boxes : !boxes
}

func.func private @replace() {
  %slots = memref.get_global @slots : !boxes
  %boxes = call @half_set() : () -> !boxes
  memref.copy %boxes, %slots : !boxes to !boxes
  return
}

func.func private @clear() {
  %slots = memref.get_global @slots : !boxes
  %none = ub.poison : !m
  affine.store %none, %slots[0] : !boxes
  return
}

func.func @main() {
  call @replace() : () -> ()
  call @clear() : () -> ()
  call @replace() : () -> ()
  return
}
