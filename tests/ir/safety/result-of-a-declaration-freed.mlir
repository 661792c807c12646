// The program frees the result, which may or may not be the operand.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
memref.global "private" constant @w : !m = dense<3>

func.func private @extern_copy(!m, !m) -> !m

func.func @main() {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k7 : i32) outs(%a : !m)
  %w = memref.get_global @w : !m
  %r = call @extern_copy(%a, %w) : (!m, !m) -> !m
  %p1 = memref.load %r[%c0] : !m
  vector.print %p1 : i32
  memref.dealloc %r : !m
  return
}
