// A function that fails frees its result and returns it all the same. Its frees have to stay, so no
// caller may free that result again, or copy it.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks --check | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes buffer-results-to-out-params,buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'
// RUN: (bufd-opt %s --buffer-deallocation-pipeline | sed '/^}/d; s/@main/@inside/'; sed -n 's|^// CALLER: *||p' %s; echo '}') >%t
// RUN: differential --file %t --passes symbol-dce --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

func.func private @destroy(%box: !box) {
  %m = memref.load %box[] : !box
  memref.dealloc %m : !m
  return
}

func.func private @try(%fails: i1) -> !m {
  %c0 = arith.constant 0 : index
  %k = arith.constant 7 : i32
  %box = memref.alloca() : !box
  %m = memref.alloc() : !m
  memref.store %k, %m[%c0] : !m
  memref.store %m, %box[] : !box
  scf.if %fails {
    func.call @destroy(%box) : (!box) -> ()
  }
  return %m : !m
}

// Outside code gets the buffer itself, as a clone would read freed memory.
// CALLER: func.func @main() {
// CALLER:   %true = arith.constant true
// CALLER:   %freed = call @exported(%true) : (i1) -> memref<4xi32>
// CALLER:   return
// CALLER: }
func.func @exported(%fails: i1) -> !m {
  %m = call @try(%fails) : (i1) -> !m
  return %m : !m
}

func.func @or_new(%fails: i1) -> !m {
  %m = call @try(%fails) : (i1) -> !m
  %either = scf.if %fails -> !m {
    %new = memref.alloc() : !m
    scf.yield %new : !m
  } else {
    scf.yield %m : !m
  }
  return %either : !m
}

func.func @recursive(%again: i1, %fails: i1) -> !m {
  %false = arith.constant false
  %m = scf.if %again -> !m {
    %inner = func.call @recursive(%false, %fails) : (i1, i1) -> !m
    scf.yield %inner : !m
  } else {
    %own = func.call @try(%fails) : (i1) -> !m
    scf.yield %own : !m
  }
  return %m : !m
}

func.func private @manual(%fails: i1) -> !m {
  %m = memref.alloc() {bufferization.manual_deallocation} : !m
  scf.if %fails {
    memref.dealloc %m : !m
  }
  return %m : !m
}

func.func private @same(%m: !m) -> !m {
  return %m : !m
}

func.func private @use(%m: !m, %failed: i1) {
  %c0 = arith.constant 0 : index
  scf.if %failed {
  } else {
    %x = memref.load %m[%c0] : !m
    vector.print %x : i32
  }
  return
}

func.func private @run(%fails: i1) {
  %freed = call @try(%fails) : (i1) -> !m
  call @use(%freed, %fails) : (!m, i1) -> ()
  scf.if %fails {
  } else {
    memref.dealloc %freed : !m
  }
  %forgotten = call @exported(%fails) : (i1) -> !m
  call @use(%forgotten, %fails) : (!m, i1) -> ()
  %function = func.constant @exported : (i1) -> !m
  %indirect = func.call_indirect %function(%fails) : (i1) -> !m
  call @use(%indirect, %fails) : (!m, i1) -> ()
  %true = arith.constant true
  %deep = call @recursive(%true, %fails) : (i1, i1) -> !m
  %same = call @same(%deep) : (!m) -> !m
  call @use(%same, %fails) : (!m, i1) -> ()
  %either = call @or_new(%fails) : (i1) -> !m
  call @use(%either, %fails) : (!m, i1) -> ()
  %manual = call @manual(%fails) : (i1) -> !m
  return
}

func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  call @run(%true) : (i1) -> ()
  call @run(%false) : (i1) -> ()
  return
}
