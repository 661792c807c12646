// The outer module can have no ledger, as it frees a view with a byte shift. That the inner one has
// a ledger must not put what the outer one frees into a pool.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

func.func private @init(%box: !box) {
  %m = memref.alloc() : !m
  memref.store %m, %box[] : !box
  return
}

func.func @main() {
  %box = memref.alloca() : !box
  func.call @init(%box) : (!box) -> ()
  %m = memref.load %box[] : !box
  memref.dealloc %m : !m

  %c4 = arith.constant 4 : index
  %bytes = memref.alloc() : memref<64xi8>
  %view = memref.view %bytes[%c4][] : memref<64xi8> to !m
  memref.dealloc %view : !m
  return
}

module @inner {
  func.func private @destroy(%box: !box) {
    %m = memref.load %box[] : !box
    memref.dealloc %m : !m
    return
  }

  func.func @object(%destroys: i1) {
    %box = memref.alloca() : !box
    %m = memref.alloc() : !m
    memref.store %m, %box[] : !box
    scf.if %destroys {
      func.call @destroy(%box) : (!box) -> ()
    }
    return
  }
}
