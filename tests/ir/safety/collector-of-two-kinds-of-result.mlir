// One call gives a box that is never given out, and a buffer that @lend could give. Old ones of both are
// freed, since nothing calls that.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline{private-function-dynamic-ownership}' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

memref.global "private" @boxes : memref<!box> = uninitialized
memref.global "private" @lent : !box = uninitialized

func.func private @make() -> (!box, !m) {
  %row = memref.alloc() : !m
  %box = memref.alloc() : !box
  memref.store %row, %box[] : !box
  %m = memref.alloc() : !m
  return %box, %m : !box, !m
}

func.func @update() {
  %box, %m = call @make() : () -> (!box, !m)
  %boxes = memref.get_global @boxes : memref<!box>
  memref.store %box, %boxes[] : memref<!box>
  %lent = memref.get_global @lent : !box
  memref.store %m, %lent[] : !box
  return
}

func.func @lend(%box: !box) {
  %lent = memref.get_global @lent : !box
  memref.copy %lent, %box : !box to !box
  return
}

func.func @main() {
  call @update() : () -> ()
  call @update() : () -> ()
  return
}
