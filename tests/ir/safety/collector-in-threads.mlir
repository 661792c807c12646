// Each iteration may be the first to enter the collector, or the last to leave it. That is no race.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks --check | grep '0 failed, 0 refused'

!m = memref<4xi32>

memref.global "private" @slots : memref<4x!m> = uninitialized

func.func private @renew(%i: index) {
  %k = arith.index_cast %i : index to i32
  %slots = memref.get_global @slots : memref<4x!m>
  %m = memref.alloc() : !m
  affine.store %k, %m[0] : !m
  memref.store %m, %slots[%i] : memref<4x!m>
  return
}

func.func @main() {
  scf.forall (%i) in (4) {
    func.call @renew(%i) : (index) -> ()
    func.call @renew(%i) : (index) -> ()
  }
  return
}
