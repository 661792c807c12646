// A summary of the loop that clears the ledger's table leaves no empty row to find, so the check has
// to run this exactly.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks --check | grep '0 failed, 0 refused'

!m = memref<i32>
!rows = memref<600x!m>

func.func private @destroy(%rows: !rows) {
  affine.for %i = 0 to 600 step 2 {
    %m = memref.load %rows[%i] : !rows
    memref.dealloc %m : !m
  }
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %k = arith.constant 7 : i32
  %rows = memref.alloca() : !rows
  affine.for %i = 0 to 600 {
    %m = memref.alloc() : !m
    memref.store %k, %m[] : !m
    memref.store %m, %rows[%i] : !rows
  }
  call @destroy(%rows) : (!rows) -> ()
  %m = memref.load %rows[%c1] : !rows
  %x = memref.load %m[] : !m
  vector.print %x : i32
  return
}
