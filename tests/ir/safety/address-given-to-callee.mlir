// The callee writes a global, but not with the address.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
memref.global "private" @slot : memref<index> = uninitialized

func.func private @addr(%m: !m) -> index {
  %p = memref.extract_aligned_pointer_as_index %m : !m -> index
  return %p : index
}

func.func private @same(%p: index, %m: !m) -> i32 {
  %q = memref.extract_aligned_pointer_as_index %m : !m -> index
  %e = arith.cmpi eq, %p, %q : index
  %r = arith.extui %e : i1 to i32
  return %r : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k7 = arith.constant 7 : i32
  %g = memref.get_global @slot : memref<index>
  scf.for %i = %c0 to %c4 step %c1 {
    %a = memref.alloc() : !m
    linalg.fill ins(%k7 : i32) outs(%a : !m)
    %p = func.call @addr(%a) : (!m) -> index
    func.call @count(%p) : (index) -> ()
  }
  return
}

func.func private @count(%p: index) {
  %c1 = arith.constant 1 : index
  %g = memref.get_global @slot : memref<index>
  memref.store %c1, %g[] : memref<index>
  return
}
