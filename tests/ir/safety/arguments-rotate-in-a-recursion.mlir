// Only one argument escapes, however many rounds it takes to see that.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
memref.global "private" @g : memref<!m> = uninitialized

func.func private @f(%a0: !m, %a1: !m, %a2: !m, %a3: !m, %a4: !m, %a5: !m, %a6: !m, %a7: !m, %a8: !m, %a9: !m, %a10: !m, %tmp: !m, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %g = memref.get_global @g : memref<!m>
  memref.store %a0, %g[] : memref<!m>
  %p1 = memref.load %tmp[%c0] : !m
  vector.print %p1 : i32
  %go = arith.cmpi ne, %n, %c0 : index
  scf.if %go {
    %k = arith.subi %n, %c1 : index
    func.call @f(%a1, %a2, %a3, %a4, %a5, %a6, %a7, %a8, %a9, %a10, %a0, %tmp, %k) : (!m, !m, !m, !m, !m, !m, !m, !m, !m, !m, !m, !m, index) -> ()
  }
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  %t = memref.alloc() : !m
  linalg.fill ins(%k7 : i32) outs(%t : !m)
  call @f(%a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %t, %c1) : (!m, !m, !m, !m, !m, !m, !m, !m, !m, !m, !m, !m, index) -> ()
  return
}
