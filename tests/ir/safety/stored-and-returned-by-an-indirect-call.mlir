// The buffer outlives both calls in the box, so the indirect one has to become direct.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

func.func private @make(%box: !box) -> !m {
  %k = arith.constant 7 : i32
  %new = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%new : !m)
  memref.store %new, %box[] : !box
  return %new : !m
}

func.func private @forward(%box: !box) -> !m {
  %f = constant @make : (!box) -> !m
  %m = call_indirect %f(%box) : (!box) -> !m
  return %m : !m
}

func.func private @fill(%box: !box) {
  %m = call @forward(%box) : (!box) -> !m
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %box = memref.alloca() : !box
  call @fill(%box) : (!box) -> ()
  %m = memref.load %box[] : !box
  %x = memref.load %m[%c0] : !m
  vector.print %x : i32
  return
}
