// The function whose address is taken keeps its type, though its body gains a flag.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline{private-function-dynamic-ownership}' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @id(%m: !m) -> !m {
  return %m : !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %k4 = arith.constant 4 : i32
  %f = func.constant @id : (!m) -> !m
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  %r = func.call @id(%a) : (!m) -> !m
  linalg.fill ins(%k4 : i32) outs(%r : !m)
  %p1 = memref.load %a[%c0] : !m
  vector.print %p1 : i32
  %b = memref.alloc() : !m
  linalg.fill ins(%k2 : i32) outs(%b : !m)
  %q = func.call_indirect %f(%b) : (!m) -> !m
  %p2 = memref.load %q[%c0] : !m
  vector.print %p2 : i32
  return
}
