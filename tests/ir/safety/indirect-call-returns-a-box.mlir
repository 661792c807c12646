// Were the call to stay indirect, the box might be unknown code's, and %m could never be freed.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

func.func private @new_box() -> !box {
  %box = memref.alloc() : !box
  return %box : !box
}

func.func @main() {
  %f = func.constant @new_box : () -> !box
  %box = func.call_indirect %f() : () -> !box
  %m = memref.alloc() : !m
  memref.store %m, %box[] : !box
  return
}
