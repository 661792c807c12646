// The wait is two calls above the transfer, and has the tag that was loaded for that.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!tag = memref<1xi32>

func.func private @poke()

func.func private @start(%box: memref<!tag>, %target: !m) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %tag = memref.load %box[] : memref<!tag>
  %source = memref.alloc() : !m
  memref.dma_start %source[%c0], %target[%c0], %c4, %tag[%c0] : !m, !m, !tag
  return
}

func.func private @between(%box: memref<!tag>, %target: !m) {
  call @start(%box, %target) : (memref<!tag>, !m) -> ()
  call @poke() : () -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %box = memref.alloca() : memref<!tag>
  %tag = memref.alloc() : !tag
  %target = memref.alloc() : !m
  memref.store %tag, %box[] : memref<!tag>
  call @between(%box, %target) : (memref<!tag>, !m) -> ()
  memref.dma_wait %tag[%c0], %c4 : !tag
  return
}
