// A clone would read the elements that other iterations write.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes 'buffer-results-to-out-params,buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!d = memref<?xi32>

func.func private @flat(%m: !m) -> !d {
  %v = memref.cast %m : !m to !d
  return %v : !d
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %v = func.call @flat(%a) : (!m) -> !d
    %x = memref.load %v[%i] : !d
    %y = arith.addi %x, %k7 : i32
    memref.store %y, %a[%i] : !m
  }
  %p1 = memref.load %a[%c3] : !m
  vector.print %p1 : i32
  return
}
