// The ledger cannot follow the free of a shifted view, so a pool takes its place.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!bytes = memref<96xi8>
!m = memref<2xi32>

func.func private @views(%c: i1) -> (!m, !m) {
  %c32 = arith.constant 32 : index
  %a = memref.alloc() : !bytes
  %b = memref.alloc() : !bytes
  %either = arith.select %c, %a, %b : !bytes
  %box = memref.alloca() : memref<!bytes>
  memref.store %a, %box[] : memref<!bytes>
  %loaded = memref.load %box[] : memref<!bytes>
  %first = memref.view %loaded[%c32][] : !bytes to !m
  %second = memref.view %b[%c32][] : !bytes to !m
  return %first, %second : !m, !m
}

func.func @main() {
  %true = arith.constant true
  %first, %second = call @views(%true) : (i1) -> (!m, !m)
  memref.dealloc %second : !m
  return
}
