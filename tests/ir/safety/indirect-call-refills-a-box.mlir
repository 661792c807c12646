// The callee frees what the box holds and stores a new buffer, which only a pool could free.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

func.func private @refill(%box: !box) {
  %old = memref.load %box[] : !box
  memref.dealloc %old : !m
  %new = memref.alloc() : !m
  memref.store %new, %box[] : !box
  return
}

func.func @main() {
  %m = memref.alloc() : !m
  %box = memref.alloca() : !box
  memref.store %m, %box[] : !box
  %f = func.constant @refill : (!box) -> ()
  func.call_indirect %f(%box) : (!box) -> ()
  return
}
