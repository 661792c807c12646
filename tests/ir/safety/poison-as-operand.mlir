// The callee compares addresses, and one of them is that of its caller's poison.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @scan(%prev: !m, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k3 = arith.constant 3 : i32
  %k4 = arith.constant 4 : i32
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%x = %prev) -> !m {
    %a = memref.alloc() : !m
    linalg.fill ins(%k3 : i32) outs(%a : !m)
    %b = memref.alloc() : !m
    linalg.fill ins(%k4 : i32) outs(%b : !m)
    %c = arith.cmpi eq, %i, %c2 : index
    %s = arith.select %c, %x, %a : !m
    scf.yield %s : !m
  }
  %v = memref.load %r[%c0] : !m
  return %v : i32
}

func.func @main() {
  %c3 = arith.constant 3 : index
  %p = ub.poison : !m
  %v = func.call @scan(%p, %c3) : (!m, index) -> i32
  vector.print %v : i32
  return
}
