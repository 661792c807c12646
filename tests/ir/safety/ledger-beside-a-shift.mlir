// The free of a shifted view cannot strike its allocation off the ledger. Other buffers still can
// be watched.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi8>
!box = memref<!m>

func.func private @destroy(%box: !box) {
  %m = memref.load %box[] : !box
  memref.dealloc %m : !m
  return
}

func.func private @store_tail(%bytes: memref<8xi8>, %box: !box) {
  %c4 = arith.constant 4 : index
  %tail = memref.view %bytes[%c4][] : memref<8xi8> to !m
  memref.store %tail, %box[] : !box
  return
}

func.func @main() {
  %shifted = memref.alloca() : !box
  %bytes = memref.alloc() : memref<8xi8>
  func.call @store_tail(%bytes, %shifted) : (memref<8xi8>, !box) -> ()
  func.call @destroy(%shifted) : (!box) -> ()

  %plain = memref.alloca() : !box
  %lost = memref.alloc() : !m
  memref.store %lost, %plain[] : !box
  %last = memref.alloc() : !m
  memref.store %last, %plain[] : !box
  func.call @destroy(%plain) : (!box) -> ()
  return
}
