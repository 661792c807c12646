// The program compares the addresses of a result and an operand.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @id(%x: !m) -> !m {
  return %x : !m
}

func.func private @same(%x: !m, %y: !m) -> i32 {
  %p = memref.extract_aligned_pointer_as_index %x : !m -> index
  %q = memref.extract_aligned_pointer_as_index %y : !m -> index
  %e = arith.cmpi eq, %p, %q : index
  %v = arith.extui %e : i1 to i32
  return %v : i32
}

func.func @main() {
  %k1 = arith.constant 1 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  %r = func.call @id(%a) : (!m) -> !m
  %v = func.call @same(%a, %r) : (!m, !m) -> i32
  vector.print %v : i32
  return
}
