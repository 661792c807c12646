// A callee starts a transfer from what it loads, and its caller's caller waits.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!t = memref<4xi32, 1>

func.func private @start(%box: memref<!m>, %to: !t, %tag: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %a = memref.load %box[] : memref<!m>
  memref.dma_start %a[%c0], %to[%c0], %c4, %tag[%c0] : !m, !t, memref<1xi32>
  return
}

func.func private @mid(%to: !t, %tag: memref<1xi32>) {
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k7 : i32) outs(%a : !m)
  %box = memref.alloca() : memref<!m>
  memref.store %a, %box[] : memref<!m>
  call @start(%box, %to, %tag) : (memref<!m>, !t, memref<1xi32>) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %to = memref.alloc() : !t
  %tag = memref.alloc() : memref<1xi32>
  call @mid(%to, %tag) : (!t, memref<1xi32>) -> ()
  memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
  %p1 = memref.load %to[%c0] : !t
  vector.print %p1 : i32
  return
}
