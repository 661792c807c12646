// A realloc that shrinks keeps all of its allocation, and the peak has to cover that.
// RUN: differential --file %s --passes 'symbol-dce' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func @main() {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %a = memref.alloc() : memref<64xi32>
  linalg.fill ins(%k1 : i32) outs(%a : memref<64xi32>)
  %b = memref.realloc %a : memref<64xi32> to !m
  %c = memref.alloc() : memref<64xi32>
  linalg.fill ins(%k2 : i32) outs(%c : memref<64xi32>)
  %p1 = memref.load %b[%c0] : !m
  vector.print %p1 : i32
  %p2 = memref.load %c[%c0] : memref<64xi32>
  vector.print %p2 : i32
  memref.dealloc %b : !m
  memref.dealloc %c : memref<64xi32>
  return
}
