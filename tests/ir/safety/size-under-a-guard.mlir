// The size is -1 when the branch is not taken.
// RUN: differential --file %s --passes 'func.func(buffer-hoisting)' | grep '0 failed, 0 refused'

!m = memref<4xi32>
!d = memref<?xi32>

func.func private @f(%n: index, %d: !d) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k7 = arith.constant 7 : i32
  %k = arith.subi %n, %c1 : index
  %c = arith.cmpi sgt, %n, %c1 : index
  %r = scf.if %c -> !d {
    %a = memref.alloc(%k) : !d
    linalg.fill ins(%k7 : i32) outs(%a : !d)
    scf.yield %a : !d
  } else {
    scf.yield %d : !d
  }
  %p1 = memref.load %r[%c0] : !d
  vector.print %p1 : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  %d = memref.cast %a : !m to !d
  call @f(%c0, %d) : (index, !d) -> ()
  return
}
