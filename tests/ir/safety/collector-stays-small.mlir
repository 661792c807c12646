// The calls allocate 8,000 bytes. The program frees the last buffer itself, and some others.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep -E '0 failed, 0 refused.* at most [0-9]{3} bytes'

!m = memref<4xi32>

memref.global "private" @latest : memref<!m> = uninitialized

func.func @update() {
  %latest = memref.get_global @latest : memref<!m>
  %m = memref.alloc() : !m
  memref.store %m, %latest[] : memref<!m>
  return
}

func.func @drop() {
  %latest = memref.get_global @latest : memref<!m>
  %m = memref.load %latest[] : memref<!m>
  memref.dealloc %m : !m
  return
}

func.func @main() {
  affine.for %i = 0 to 250 {
    func.call @update() : () -> ()
    func.call @update() : () -> ()
    func.call @drop() : () -> ()
  }
  return
}
