// A size that is negative only when its branch is not taken.
// RUN: differential --file %s --passes 'func.func(buffer-hoisting,buffer-loop-hoisting)' | grep '0 failed, 0 refused'

!d = memref<?xi32>

func.func private @f(%n: index, %init: !d) {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %ok = arith.cmpi sgt, %n, %c0 : index
  %r = scf.if %ok -> !d {
    %a = memref.alloc(%n) : !d
    linalg.fill ins(%k1 : i32) outs(%a : !d)
    scf.yield %a : !d
  } else {
    scf.yield %init : !d
  }
  %p1 = memref.load %r[%c0] : !d
  vector.print %p1 : i32
  return
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %k7 = arith.constant 7 : i32
  %a = memref.alloc(%c2) : !d
  linalg.fill ins(%k7 : i32) outs(%a : !d)
  %none = arith.constant -1 : index
  call @f(%none, %a) : (index, !d) -> ()
  return
}
