// The call after the transfer is no wait, since the caller has the tag.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!tag = memref<1xi32>
func.func private @extern_sum(!m) -> i32

func.func private @start(%s: !m, %t: !tag) -> memref<4xi32, 1> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %k0 = arith.constant 0 : i32
  %stage = memref.alloc() : !m
  linalg.fill ins(%k0 : i32) outs(%stage : !m)
  memref.copy %s, %stage : !m to !m
  %d = memref.alloc() : memref<4xi32, 1>
  memref.dma_start %stage[%c0], %d[%c0], %c4, %t[%c0] : !m, memref<4xi32, 1>, !tag
  %v = func.call @extern_sum(%s) : (!m) -> i32
  vector.print %v : i32
  return %d : memref<4xi32, 1>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %k2 = arith.constant 2 : i32
  %s = memref.alloc() : !m
  linalg.fill ins(%k2 : i32) outs(%s : !m)
  %t = memref.alloc() : !tag
  %d = func.call @start(%s, %t) : (!m, !tag) -> memref<4xi32, 1>
  memref.dma_wait %t[%c0], %c4 : !tag
  %p1 = memref.load %d[%c0] : memref<4xi32, 1>
  vector.print %p1 : i32
  return
}
