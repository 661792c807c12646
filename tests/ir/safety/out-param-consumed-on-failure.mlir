// The function frees its argument when it fails, and deallocation leaves that free.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline,buffer-results-to-out-params{modify-public-functions}' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func @check(%m: !m, %bad: i1) -> !m {
  scf.if %bad {
    memref.dealloc %m : !m
  }
  return %m : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k1 = arith.constant 1 : i32
  scf.for %i = %c0 to %c2 step %c1 {
    %bad = arith.cmpi eq, %i, %c1 : index
    %good = arith.cmpi ne, %i, %c1 : index
    %a = memref.alloc() : !m
    linalg.fill ins(%k1 : i32) outs(%a : !m)
    %r = func.call @check(%a, %bad) : (!m, i1) -> !m
    scf.if %good {
      %p1 = memref.load %r[%c0] : !m
      vector.print %p1 : i32
      memref.dealloc %r : !m
    }
  }
  return
}
