// The callee only hands the freed buffer back, so no copy may read it.
// RUN: differential --file %s --passes buffer-results-to-out-params | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @same(%m: !m) -> !m {
  return %m : !m
}

func.func private @pass_down(%m: !m) {
  %r = call @same(%m) : (!m) -> !m
  return
}

func.func @main() {
  %m = memref.alloc() : !m
  memref.dealloc %m : !m
  call @pass_down(%m) : (!m) -> ()
  return
}
