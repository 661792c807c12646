// The callee waits for an earlier transfer, and leaves its own to the caller.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!tag = memref<1xi32>

func.func private @advance(%k: i32, %d: memref<4xi32, 1>, %mine: !tag, %previous: !tag) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %stage = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%stage : !m)
  memref.dma_start %stage[%c0], %d[%c0], %c4, %mine[%c0] : !m, memref<4xi32, 1>, !tag
  memref.dma_wait %previous[%c0], %c4 : !tag
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %k2 = arith.constant 2 : i32
  %k5 = arith.constant 5 : i32
  %s = memref.alloc() : !m
  linalg.fill ins(%k2 : i32) outs(%s : !m)
  %t = memref.alloc() : !tag
  %u = memref.alloc() : !tag
  %d = memref.alloc() : memref<4xi32, 1>
  %e = memref.alloc() : memref<4xi32, 1>
  memref.dma_start %s[%c0], %d[%c0], %c4, %t[%c0] : !m, memref<4xi32, 1>, !tag
  func.call @advance(%k5, %e, %u, %t) : (i32, memref<4xi32, 1>, !tag, !tag) -> ()
  %p1 = memref.load %d[%c0] : memref<4xi32, 1>
  vector.print %p1 : i32
  memref.dma_wait %u[%c0], %c4 : !tag
  %p2 = memref.load %e[%c0] : memref<4xi32, 1>
  vector.print %p2 : i32
  return
}
