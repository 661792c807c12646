// @drop frees a view by another address than its allocation's, and the collector must learn of that.
// Nothing is allocated after the free, since a new buffer at that address would hide a second one.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<8xi8>
memref.global "private" @tail : memref<!m> = uninitialized
memref.global "private" @latest : memref<!m> = uninitialized

func.func @update() {
  %m = memref.alloc() : !m
  %latest = memref.get_global @latest : memref<!m>
  memref.store %m, %latest[] : memref<!m>
  return
}

func.func @keep_tail() {
  %c24 = arith.constant 24 : index
  %bytes = memref.alloc() : memref<32xi8>
  %view = memref.view %bytes[%c24][] : memref<32xi8> to !m
  %tail = memref.get_global @tail : memref<!m>
  memref.store %view, %tail[] : memref<!m>
  return
}

func.func @drop() {
  %tail = memref.get_global @tail : memref<!m>
  %latest = memref.get_global @latest : memref<!m>
  %view = memref.load %tail[] : memref<!m>
  memref.dealloc %view : !m
  memref.copy %latest, %tail : memref<!m> to memref<!m>
  return
}

func.func @main() {
  call @update() : () -> ()
  call @update() : () -> ()
  call @keep_tail() : () -> ()
  call @drop() : () -> ()
  return
}
