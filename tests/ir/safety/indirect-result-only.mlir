// Only the result is used after the call, so a clone changes no value.
// RUN: differential --file %s --passes 'one-shot-bufferize{bufferize-function-boundaries},buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @relu(%m: !m) -> !m {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  memref.store %k7, %m[%c0] : !m
  return %m : !m
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %a = memref.alloc() : !m
  linalg.fill ins(%k1 : i32) outs(%a : !m)
  %f = func.constant @relu : (!m) -> !m
  %r = func.call_indirect %f(%a) : (!m) -> !m
  memref.store %k7, %r[%c1] : !m
  %p1 = memref.load %r[%c1] : !m
  vector.print %p1 : i32
  return
}
