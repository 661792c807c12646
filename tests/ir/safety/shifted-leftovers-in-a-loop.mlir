// The caller frees each view that the callee has left. A ledger would miss that, and free it again.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t
// RUN: bufd-opt %t --buffer-deallocation-pipeline | diff - %t

!m = memref<4xi32>
!box = memref<!m>

func.func private @leave(%box: !box) {
  %c16 = arith.constant 16 : index
  %bytes = memref.alloc() : memref<64xi8>
  %view = memref.view %bytes[%c16][] : memref<64xi8> to !m
  memref.store %view, %box[] : !box
  return
}

func.func @main() {
  %true = arith.constant true
  %box = memref.alloca() : !box
  affine.for %i = 0 to 3 {
    func.call @leave(%box) : (!box) -> ()
    scf.if %true {
      %m = memref.load %box[] : !box
      memref.dealloc %m : !m
    }
  }
  return
}
