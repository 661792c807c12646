// The caller cannot tell a new result of @reserve from the buffer that @init left, so a copy does.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks --check | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

func.func @reserve(%m: !m, %grows: i1) -> !m {
  %r = scf.if %grows -> !m {
    %new = memref.alloc() : !m
    memref.copy %m, %new : !m to !m
    memref.dealloc %m : !m
    scf.yield %new : !m
  } else {
    scf.yield %m : !m
  }
  return %r : !m
}

func.func private @init(%box: !box) {
  %k = arith.constant 7 : i32
  %m = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%m : !m)
  memref.store %m, %box[] : !box
  return
}

func.func private @object(%grows: i1) {
  %c0 = arith.constant 0 : index
  %box = memref.alloca() : !box
  func.call @init(%box) : (!box) -> ()
  %m = memref.load %box[] : !box
  %r = func.call @reserve(%m, %grows) : (!m, i1) -> !m
  %x = memref.load %r[%c0] : !m
  vector.print %x : i32
  return
}

func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  func.call @object(%true) : (i1) -> ()
  func.call @object(%false) : (i1) -> ()
  return
}
