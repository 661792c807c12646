// Each iteration waits for the transfer of the one before, and nothing leaks.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %k7 = arith.constant 7 : i32
  %src = memref.alloc() : !m
  %dst = memref.alloc() : memref<4xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  linalg.fill ins(%k7 : i32) outs(%src : !m)
  scf.for %i = %c0 to %c4 step %c1 {
    %later = arith.cmpi ugt, %i, %c0 : index
    scf.if %later {
      memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
      %p1 = memref.load %dst[%c0] : memref<4xi32, 1>
      vector.print %p1 : i32
    }
    %more = arith.cmpi ult, %i, %c3 : index
    scf.if %more {
      memref.dma_start %src[%c0], %dst[%c0], %c4, %tag[%c0] : !m, memref<4xi32, 1>, memref<1xi32>
    }
  }
  return
}
