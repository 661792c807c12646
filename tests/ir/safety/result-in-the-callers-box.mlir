// An outside caller gets the very buffer that is in its box, also where another function makes the
// contracts take a second round.
// RUN: (bufd-opt %s --buffer-deallocation-pipeline | sed '/^}/d'; sed -n 's|^// CALLER: *||p' %s; echo '}') >%t
// RUN: differential --file %t --passes symbol-dce --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>

func.func private @renew(%m: !m, %grows: i1) -> !m {
  %r = scf.if %grows -> !m {
    memref.dealloc %m : !m
    %new = memref.alloc() : !m
    scf.yield %new : !m
  } else {
    scf.yield %m : !m
  }
  return %r : !m
}

func.func @renew_into(%m: !m, %box: memref<!m>, %grows: i1) -> !m {
  %r = call @renew(%m, %grows) : (!m, i1) -> !m
  memref.store %r, %box[] : memref<!m>
  return %r : !m
}

func.func private @halves() -> (!m, !m) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %bytes = memref.alloc() : memref<32xi8>
  %low = memref.view %bytes[%c0][] : memref<32xi8> to !m
  %high = memref.view %bytes[%c16][] : memref<32xi8> to !m
  return %low, %high : !m, !m
}

func.func @calls_halves() {
  %f = func.constant @halves : () -> (!m, !m)
  %r:2 = func.call_indirect %f() : () -> (!m, !m)
  return
}

// CALLER: func.func @main() {
// CALLER:   %true = arith.constant true
// CALLER:   %m = memref.alloc() : memref<4xi32>
// CALLER:   %box = memref.alloca() : memref<memref<4xi32>>
// CALLER:   %r = call @renew_into(%m, %box, %true) : (memref<4xi32>, memref<memref<4xi32>>, i1) -> memref<4xi32>
// CALLER:   memref.dealloc %r : memref<4xi32>
// CALLER:   return
// CALLER: }
