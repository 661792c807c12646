// A callee has kept the freed buffer in a global, so nothing may clone what is loaded from that.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

memref.global "private" @kept : memref<!m> = uninitialized

func.func private @set(%m: !m) {
  %kept = memref.get_global @kept : memref<!m>
  memref.store %m, %kept[] : memref<!m>
  return
}

func.func private @get() -> !m {
  %kept = memref.get_global @kept : memref<!m>
  %m = memref.load %kept[] : memref<!m>
  return %m : !m
}

func.func @main() {
  %m = memref.alloc() : !m
  call @set(%m) : (!m) -> ()
  memref.dealloc %m : !m
  %unused = call @get() : () -> !m
  return
}
