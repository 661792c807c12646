// An outside caller takes results at two addresses for two allocations, and frees both. Only the
// callee shows that these are shifted views of one.
// RUN: sed '/^\/\/ -----/,$d' %s | bufd-opt --buffer-deallocation-pipeline | sed '/^}/d' >%t
// RUN: sed '1,/^\/\/ -----/d' %s >>%t
// RUN: differential --file %t --passes symbol-dce --no-leaks | grep '0 failed, 0 refused'

!half = memref<8xi8>
!box = memref<!half>

// It gives the module a ledger.
memref.global "private" @latest : !box = uninitialized
func.func @update() {
  %m = memref.alloc() : !half
  %latest = memref.get_global @latest : !box
  memref.store %m, %latest[] : !box
  return
}

func.func private @split(%low: !box, %high: !box) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %bytes = memref.alloc() : memref<16xi8>
  %first = memref.view %bytes[%c0][] : memref<16xi8> to !half
  %second = memref.view %bytes[%c8][] : memref<16xi8> to !half
  memref.store %first, %low[] : !box
  memref.store %second, %high[] : !box
  return
}

func.func @halves() -> (!half, !half) {
  %low = memref.alloca() : !box
  %high = memref.alloca() : !box
  call @split(%low, %high) : (!box, !box) -> ()
  %first = memref.load %low[] : !box
  %second = memref.load %high[] : !box
  return %first, %second : !half, !half
}

// -----

func.func @main() {
  %first, %second = call @halves() : () -> (memref<8xi8>, memref<8xi8>)
  memref.dealloc %first : memref<8xi8>
  memref.dealloc %second : memref<8xi8>
  return
}
}
