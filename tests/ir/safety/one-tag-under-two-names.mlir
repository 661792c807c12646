// A wait ends the oldest transfer on its tag, whichever name it uses for that.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!tag = memref<2xi32>

func.func private @overtake(%t: !tag, %u: !tag, %i: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 7 : i32
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %x = memref.alloc() : !m
  %y = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%a : !m)
  linalg.fill ins(%k : i32) outs(%b : !m)
  memref.dma_start %a[%c0], %x[%c0], %c4, %t[%c0] : !m, !m, !tag
  memref.dma_start %b[%c0], %y[%c0], %c4, %u[%i] : !m, !m, !tag
  memref.dma_wait %u[%i], %c4 : !tag
  memref.dma_wait %t[%c0], %c4 : !tag
  %v = memref.load %y[%c0] : !m
  vector.print %v : i32
  return
}

func.func private @wait_under_a_third_name(%t: !tag, %u: !tag, %w: !tag) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 8 : i32
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %x = memref.alloc() : !m
  %y = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%a : !m)
  linalg.fill ins(%k : i32) outs(%b : !m)
  memref.dma_start %a[%c0], %x[%c0], %c4, %t[%c0] : !m, !m, !tag
  memref.dma_start %b[%c0], %y[%c0], %c4, %u[%c0] : !m, !m, !tag
  memref.dma_wait %u[%c0], %c4 : !tag
  memref.dma_wait %w[%c0], %c4 : !tag
  %v = memref.load %y[%c0] : !m
  vector.print %v : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() : !tag
  func.call @overtake(%t, %t, %c0) : (!tag, !tag, index) -> ()
  func.call @wait_under_a_third_name(%t, %t, %t) : (!tag, !tag, !tag) -> ()
  return
}
