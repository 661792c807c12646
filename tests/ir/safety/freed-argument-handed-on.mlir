// A buffer that has been freed is handed down two calls and back, but never read. Nothing may clone it.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks --check | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @same(%m: !m) -> !m {
  return %m : !m
}

func.func private @hand_on(%m: !m) {
  %unused = call @same(%m) : (!m) -> !m
  return
}

func.func @main() {
  %m = memref.alloc() : !m
  memref.dealloc %m : !m
  call @hand_on(%m) : (!m) -> ()
  return
}
