// A clone would read the elements that other iterations write.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @id(%m: !m) -> !m {
  return %m : !m
}

func.func private @get(%m: !m, %i: index) -> i32 {
  %r = call @id(%m) : (!m) -> !m
  %x = memref.load %r[%i] : !m
  return %x : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %x = func.call @get(%a, %i) : (!m, index) -> i32
    %y = arith.addi %x, %k7 : i32
    memref.store %y, %a[%i] : !m
  }
  %p1 = memref.load %a[%c1] : !m
  vector.print %p1 : i32
  return
}
