// The program frees each buffer in turn, but not the last. The pool and the ledger must not grow
// with the iterations, which allocate 8,000 bytes.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep -E '0 failed, 0 refused.* at most [0-9]{3} bytes'

!m = memref<4xi32>

func.func @main() {
  %variable = memref.alloca() : memref<!m>
  %a = memref.alloc() : !m
  memref.store %a, %variable[] : memref<!m>
  affine.for %i = 0 to 500 {
    %old = memref.load %variable[] : memref<!m>
    %new = memref.alloc() : !m
    memref.store %new, %variable[] : memref<!m>
    memref.dealloc %old : !m
  }
  return
}
