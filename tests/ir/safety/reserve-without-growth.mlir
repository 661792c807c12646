// The callee does not reallocate, and the caller goes on using the old name.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!d = memref<?xi32>

func.func private @reserve(%v: !d, %n: index) -> !d {
  %c0 = arith.constant 0 : index
  %cap = memref.dim %v, %c0 : !d
  %full = arith.cmpi ugt, %n, %cap : index
  %w = scf.if %full -> !d {
    %g = memref.realloc %v(%n) : !d to !d
    scf.yield %g : !d
  } else {
    scf.yield %v : !d
  }
  return %w : !d
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %k7 = arith.constant 7 : i32
  %a = memref.alloc(%c4) : !d
  %w = call @reserve(%a, %c2) : (!d, index) -> !d
  memref.store %k7, %w[%c0] : !d
  %p1 = memref.load %a[%c0] : !d
  vector.print %p1 : i32
  memref.dealloc %a : !d
  return
}
