// The result of a reduction may be any buffer that is yielded to it, and holds what that holds.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes buffer-results-to-out-params,buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

func.func private @new(%k: i32) -> !m {
  %m = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%m : !m)
  return %m : !m
}

func.func private @show(%m: !m) {
  %c0 = arith.constant 0 : index
  %x = memref.load %m[%c0] : !m
  vector.print %x : i32
  return
}

func.func private @twice(%k: i32) -> (!m, !m) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = call @new(%k) : (i32) -> !m
  %init = call @new(%k) : (i32) -> !m
  %r = scf.parallel (%i) = (%c0) to (%c1) step (%c1) init (%init) -> !m {
    scf.reduce(%a : !m) {
    ^bb0(%x: !m, %y: !m):
      scf.reduce.return %y : !m
    }
  }
  return %r, %a : !m, !m
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 7 : i32
  %other = arith.constant 9 : i32
  %r, %a = call @twice(%k) : (i32) -> (!m, !m)
  memref.store %other, %a[%c0] : !m
  call @show(%r) : (!m) -> ()

  %init = memref.alloca() : !box
  %last = scf.parallel (%i) = (%c0) to (%c1) step (%c1) init (%init) -> !box {
    %m = func.call @new(%k) : (i32) -> !m
    %box = memref.alloc() : !box
    memref.store %m, %box[] : !box
    scf.reduce(%box : !box) {
    ^bb0(%x: !box, %y: !box):
      scf.reduce.return %y : !box
    }
  }
  %held = memref.load %last[] : !box
  call @show(%held) : (!m) -> ()
  return
}
