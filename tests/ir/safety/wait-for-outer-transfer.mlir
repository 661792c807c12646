// The wait in the loop ends the earlier transfer, and leaves the loop's own open.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %tag = memref.alloc() : memref<1xi32>
  %d0 = memref.alloc() : memref<4xi32, 1>
  %d1 = memref.alloc() : memref<4xi32, 1>
  %s = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%s : !m)
  memref.dma_start %s[%c0], %d0[%c0], %c4, %tag[%c0] : !m, memref<4xi32, 1>, memref<1xi32>
  scf.for %i = %c0 to %c1 step %c1 {
    %n = memref.alloc() : !m
    linalg.fill ins(%k7 : i32) outs(%n : !m)
    memref.dma_start %n[%c0], %d1[%c0], %c4, %tag[%c0] : !m, memref<4xi32, 1>, memref<1xi32>
    memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
    %p1 = memref.load %d0[%c1] : memref<4xi32, 1>
    vector.print %p1 : i32
  }
  memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
  %p2 = memref.load %d1[%c1] : memref<4xi32, 1>
  vector.print %p2 : i32
  return
}
