// The wait in each callee is for the transfer that @main has left open, so its own goes on.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'
// RUN: differential --file %s | grep '0 failed, 0 refused'

!m = memref<4xi32>
!t = memref<1xi32>
memref.global "private" @tag : !t = uninitialized

func.func private @next(%d: !m, %t: !t) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %k5 = arith.constant 5 : i32
  %s = memref.alloc() : !m
  linalg.fill ins(%k5 : i32) outs(%s : !m)
  memref.dma_start %s[%c0], %d[%c0], %c4, %t[%c0] : !m, !m, !t
  memref.dma_wait %t[%c0], %c4 : !t
  return
}

func.func private @next_on_global(%d: !m) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %k6 = arith.constant 6 : i32
  %t = memref.get_global @tag : !t
  %s = memref.alloc() : !m
  linalg.fill ins(%k6 : i32) outs(%s : !m)
  memref.dma_start %s[%c0], %d[%c0], %c4, %t[%c0] : !m, !m, !t
  memref.dma_wait %t[%c0], %c4 : !t
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %k1 = arith.constant 1 : i32
  %t = memref.get_global @tag : !t
  %s = memref.alloc() : !m
  %d = memref.alloc() : !m
  %e = memref.alloc() : !m
  %f = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%s : !m)
  memref.dma_start %s[%c0], %d[%c0], %c4, %t[%c0] : !m, !m, !t
  func.call @next(%e, %t) : (!m, !t) -> ()
  func.call @next_on_global(%f) : (!m) -> ()
  memref.dma_wait %t[%c0], %c4 : !t
  %p1 = memref.load %d[%c0] : !m
  vector.print %p1 : i32
  %p2 = memref.load %e[%c0] : !m
  vector.print %p2 : i32
  %p3 = memref.load %f[%c0] : !m
  vector.print %p3 : i32
  return
}
