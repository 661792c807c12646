// Once the call is direct, %plain needs no ledger, so no pool may still have it.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!bytes = memref<64xi8>
!split = (!m, !m) -> (!m, !m, !m)

func.func private @split(%first: !m, %second: !m) -> (!m, !m, !m) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %bytes = memref.alloc() : !bytes
  %low = memref.view %bytes[%c0][] : !bytes to !m
  %high = memref.view %bytes[%c16][] : !bytes to !m
  %new = memref.alloc() : !m
  return %new, %low, %high : !m, !m, !m
}

func.func private @try(%fails: i1) -> !m {
  %plain = memref.alloc() : !m
  %manual = memref.alloc() {bufferization.manual_deallocation} : !m
  %f = func.constant @split : !split
  %r:3 = func.call_indirect %f(%plain, %manual) : !split
  memref.dealloc %plain : !m
  memref.dealloc %manual : !m
  scf.if %fails {
    memref.dealloc %r#0 : !m
  }
  return %r#0 : !m
}

func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  %kept = call @try(%false) : (i1) -> !m
  %freed = call @try(%true) : (i1) -> !m
  return
}
