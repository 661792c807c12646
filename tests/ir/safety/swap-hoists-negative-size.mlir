// A size that is negative only when the loop does not run.
// RUN: differential --file %s --passes 'plan-buffers' | grep '0 failed, 0 refused'

!d = memref<?xi32>

func.func private @f(%n: index, %init: !d) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = arith.subi %n, %c1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%o = %init) -> !d {
    %a = memref.alloc(%m) : !d
    %x = memref.load %o[%c0] : !d
    linalg.fill ins(%x : i32) outs(%a : !d)
    scf.yield %a : !d
  }
  %p1 = memref.load %r[%c0] : !d
  vector.print %p1 : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %k7 = arith.constant 7 : i32
  %a = memref.alloc(%c2) : !d
  linalg.fill ins(%k7 : i32) outs(%a : !d)
  call @f(%c0, %a) : (index, !d) -> ()
  return
}
