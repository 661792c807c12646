// The ledger follows a free through a shift. The third module was wrong before the pass, and leaks.
// RUN: for n in 0 1 3 4; do awk "/^\/\/ -----/ { part++ } part + 0 == $n" %s >%t && differential --file %t --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused' || exit 1; done
// Beside bytes of unknown extent it cannot. That may cost a leak or an error, but never a second free.
// RUN: echo 'func.func private @gaps() { %m = memref.alloc() : memref<2xi8, strided<[2]>> return }' >%t.gaps
// RUN: for n in 0 2 3; do awk "/^\/\/ -----/ { part++ } part + 0 == $n" %s | cat - %t.gaps | bufd-opt --buffer-deallocation-pipeline -o %t && differential --file %t --passes symbol-dce | grep '0 failed, 0 refused' || exit 1; done
// RUN: for n in 1 4; do awk "/^\/\/ -----/ { part++ } part == $n" %s | cat - %t.gaps | not bufd-opt --buffer-deallocation-pipeline 2>&1 | grep 'returned but may have been freed' || exit 1; done

!m = memref<4xi32>

func.func private @pair(%packs: i1) -> (!m, !m) {
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %bytes = memref.alloc() {bufferization.manual_deallocation} : memref<64xi8>
  %low = memref.view %bytes[%c16][] : memref<64xi8> to !m
  %high = memref.view %bytes[%c32][] : memref<64xi8> to !m
  cf.cond_br %packs, ^packed, ^apart
^packed:
  return %low, %high : !m, !m
^apart:
  memref.dealloc %low : !m
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  return %a, %b : !m, !m
}

func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  %packed:2 = call @pair(%true) : (i1) -> (!m, !m)
  %apart:2 = call @pair(%false) : (i1) -> (!m, !m)
  return
}

// -----

!m = memref<4xi32>

func.func @consume(%m: !m) {
  memref.dealloc %m : !m
  return
}

func.func private @try(%fails: i1) -> !m {
  %c16 = arith.constant 16 : index
  %bytes = memref.alloc() {bufferization.manual_deallocation} : memref<64xi8>
  %view = memref.view %bytes[%c16][] : memref<64xi8> to !m
  scf.if %fails {
    func.call @consume(%view) : (!m) -> ()
  }
  return %view : !m
}

func.func @main() {
  %true = arith.constant true
  %r = call @try(%true) : (i1) -> !m
  return
}

// -----

!m = memref<4xi32>

// It has lost the free in its second arm.
func.func private @settled(%c: i1) -> !m attributes {bufd.deallocated} {
  %c16 = arith.constant 16 : index
  %bytes = memref.alloc() : memref<64xi8>
  %view = memref.view %bytes[%c16][] : memref<64xi8> to !m
  %r = scf.if %c -> !m {
    scf.yield %view : !m
  } else {
    %box = memref.alloca() : memref<!m>
    memref.store %view, %box[] : memref<!m>
    %new = memref.alloc() : !m
    scf.yield %new : !m
  }
  %later = memref.alloc() : !m
  memref.copy %r, %later : !m to !m
  return %r : !m
}

func.func @main() {
  %true = arith.constant true
  %r = call @settled(%true) : (i1) -> !m
  return
}

// -----

!m = memref<4xi32>

// One of two returns gives the view after its free.
func.func private @try(%fails: i1) -> !m {
  %c16 = arith.constant 16 : index
  %bytes = memref.alloc() {bufferization.manual_deallocation} : memref<64xi8>
  %view = memref.view %bytes[%c16][] : memref<64xi8> to !m
  cf.cond_br %fails, ^failed, ^done
^done:
  return %view : !m
^failed:
  memref.dealloc %view : !m
  return %view : !m
}

func.func @main() {
  %true = arith.constant true
  %r = call @try(%true) : (i1) -> !m
  return
}

// -----

!m = memref<4xi32>

func.func private @shifted() -> !m {
  %c16 = arith.constant 16 : index
  %bytes = memref.alloc() : memref<64xi8>
  %view = memref.view %bytes[%c16][] : memref<64xi8> to !m
  return %view : !m
}

func.func private @destroy(%box: memref<!m>) {
  %m = memref.load %box[] : memref<!m>
  memref.dealloc %m : !m
  return
}

// One callee makes the shift, and another has the free.
func.func private @try(%fails: i1) -> !m {
  %view = call @shifted() : () -> !m
  %box = memref.alloca() : memref<!m>
  memref.store %view, %box[] : memref<!m>
  scf.if %fails {
    func.call @destroy(%box) : (memref<!m>) -> ()
  }
  return %view : !m
}

func.func @main() {
  %true = arith.constant true
  %r = call @try(%true) : (i1) -> !m
  return
}
