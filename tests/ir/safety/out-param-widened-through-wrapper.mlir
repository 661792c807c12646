// A result that is only passed on may still be part of a larger allocation.
// RUN: differential --file %s --passes 'buffer-results-to-out-params' | grep '0 failed, 0 refused'

!m = memref<4xi32>
!d = memref<?xi32>

func.func private @new_list() -> !d {
  %c2 = arith.constant 2 : index
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k7 : i32) outs(%a : !m)
  %v = memref.reinterpret_cast %a to offset: [0], sizes: [%c2], strides: [1] : !m to !d
  return %v : !d
}

func.func private @make() -> !d {
  %v = call @new_list() : () -> !d
  return %v : !d
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %k1 = arith.constant 1 : i32
  %v = call @make() : () -> !d
  %w = memref.reinterpret_cast %v to offset: [0], sizes: [%c3], strides: [1] : !d to !d
  memref.store %k1, %w[%c2] : !d
  %p1 = memref.load %w[%c2] : !d
  vector.print %p1 : i32
  return
}
