// Only every third call pays for a scan, so the fourth and fifth leave their garbage for later.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep ' 0 failed, 0 refused'
// RUN: sed 's/0 to 6/0 to 5/' %s >%t
// RUN: not differential --file %t --passes buffer-deallocation-pipeline --no-leaks | grep 'leaks 2 of'

!m = memref<4xi32>

memref.global "private" @cache : memref<3000x!m> = uninitialized

func.func @update() {
  %cache = memref.get_global @cache : memref<3000x!m>
  %m = memref.alloc() : !m
  affine.store %m, %cache[2999] : memref<3000x!m>
  return
}

func.func @main() {
  affine.for %i = 0 to 6 {
    func.call @update() : () -> ()
  }
  return
}
