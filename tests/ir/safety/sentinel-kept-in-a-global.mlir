// Another function compares the address of what the caller stores.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!b = memref<memref<4xi32>>
memref.global "private" constant @none : !m = dense<0>
memref.global "private" @slot : !b = uninitialized

func.func private @null() -> !m {
  %g = memref.get_global @none : !m
  return %g : !m
}

func.func private @count() {
  %l = memref.get_global @slot : !b
  %g = memref.get_global @none : !m
  %m = memref.load %l[] : !b
  %p = memref.extract_aligned_pointer_as_index %m : !m -> index
  %q = memref.extract_aligned_pointer_as_index %g : !m -> index
  %e = arith.cmpi eq, %p, %q : index
  %v = arith.extui %e : i1 to i32
  vector.print %v : i32
  return
}

func.func @main() {
  %l = memref.get_global @slot : !b
  %n = func.call @null() : () -> !m
  memref.store %n, %l[] : !b
  func.call @count() : () -> ()
  return
}
