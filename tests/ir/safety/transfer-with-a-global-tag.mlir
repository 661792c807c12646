// Any caller may wait for a tag that is global.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
func.func private @extern_sum(!m) -> i32
memref.global "private" @tags : memref<2xi32> = uninitialized

func.func private @advance(%d: memref<4xi32, 1>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k5 = arith.constant 5 : i32
  %t = memref.get_global @tags : memref<2xi32>
  %s = memref.alloc() : !m
  linalg.fill ins(%k5 : i32) outs(%s : !m)
  memref.dma_start %s[%c0], %d[%c0], %c4, %t[%c1] : !m, memref<4xi32, 1>, memref<2xi32>
  return
}

func.func private @logged(%d: memref<4xi32, 1>) {
  %k1 = arith.constant 1 : i32
  func.call @advance(%d) : (memref<4xi32, 1>) -> ()
  %z = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%z : !m)
  %v = func.call @extern_sum(%z) : (!m) -> i32
  vector.print %v : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %t = memref.get_global @tags : memref<2xi32>
  %d = memref.alloc() : memref<4xi32, 1>
  func.call @logged(%d) : (memref<4xi32, 1>) -> ()
  memref.dma_wait %t[%c1], %c4 : memref<2xi32>
  %p1 = memref.load %d[%c0] : memref<4xi32, 1>
  vector.print %p1 : i32
  return
}
