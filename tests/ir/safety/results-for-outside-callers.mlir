// The caller joins the module only after deallocation, as if it were linked in. It frees each result,
// and no argument that it has passed to be consumed.
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t.once
// RUN: bufd-opt %t.once --buffer-deallocation-pipeline | diff - %t.once
// RUN: (sed '/^}/d' %t.once; sed -n 's|^// CALLER: *||p' %s; echo '}') >%t
// RUN: differential --file %t --passes symbol-dce --no-leaks | grep '0 failed, 0 refused'
// RUN: differential --file %t --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

memref.global "private" @fallback : !m = dense<0>
memref.global "private" @cache : !box = uninitialized

func.func private @destroy(%box: !box) {
  %m = memref.load %box[] : !box
  memref.dealloc %m : !m
  return
}

// The argument comes back by way of memory.
func.func @through_a_box(%m: !m, %grows: i1) -> !m {
  %box = memref.alloca() : !box
  memref.store %m, %box[] : !box
  scf.if %grows {
    func.call @destroy(%box) : (!box) -> ()
    %new = memref.alloc() : !m
    memref.store %new, %box[] : !box
  }
  %r = memref.load %box[] : !box
  return %r : !m
}

// Only the global is cloned.
func.func @or_global(%m: !m, %drops: i1) -> !m {
  %r = scf.if %drops -> !m {
    memref.dealloc %m : !m
    %global = memref.get_global @fallback : !m
    scf.yield %global : !m
  } else {
    scf.yield %m : !m
  }
  return %r : !m
}

// The buffer in the cache may get the address of the argument, and must still be cloned.
func.func @or_cached(%m: !m, %drops: i1) -> !m {
  %r = scf.if %drops -> !m {
    memref.dealloc %m : !m
    %new = memref.alloc() : !m
    %cache = memref.get_global @cache : !box
    memref.store %new, %cache[] : !box
    scf.yield %new : !m
  } else {
    scf.yield %m : !m
  }
  return %r : !m
}

func.func @clear_cache() {
  %cache = memref.get_global @cache : !box
  func.call @destroy(%cache) : (!box) -> ()
  return
}

// On one path the new buffer is neither freed nor returned.
func.func @spare(%m: !m, %swaps: i1) -> !m {
  %new = memref.alloc() : !m
  %r = arith.select %swaps, %new, %m : !m
  scf.if %swaps {
    memref.dealloc %m : !m
  }
  return %r : !m
}

// Its result is pooled, and it takes a box. That the module calls it too changes nothing.
func.func @last(%given: !box) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %box = memref.alloca() : !box
  %first = memref.load %given[] : !box
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%old = %first) -> !m {
    %new = memref.alloc() : !m
    memref.store %new, %box[] : !box
    %loaded = memref.load %box[] : !box
    scf.yield %loaded : !m
  }
  return %r : !m
}

func.func @calls_last(%given: !box) {
  %r = call @last(%given) : (!box) -> !m
  return
}

// The arguments may be one buffer, so the new one may get the address of either.
func.func @twice(%m: !m, %other: !m, %c: i1) {
  memref.dealloc %m : !m
  %r = scf.execute_region -> !m {
    %new = memref.alloc() : !m
    %either = arith.select %c, %new, %other : !m
    scf.yield %either : !m
  }
  return
}

// CALLER: func.func @run(%c: i1) {
// CALLER:   %a = memref.alloc() : memref<4xi32>
// CALLER:   %b = call @through_a_box(%a, %c) : (memref<4xi32>, i1) -> memref<4xi32>
// CALLER:   %d = call @or_global(%b, %c) : (memref<4xi32>, i1) -> memref<4xi32>
// CALLER:   %e = call @or_cached(%d, %c) : (memref<4xi32>, i1) -> memref<4xi32>
// CALLER:   scf.if %c { func.call @clear_cache() : () -> () }
// CALLER:   %f = call @spare(%e, %c) : (memref<4xi32>, i1) -> memref<4xi32>
// CALLER:   %box = memref.alloca() : memref<memref<4xi32>>
// CALLER:   memref.store %f, %box[] : memref<memref<4xi32>>
// CALLER:   %g = call @last(%box) : (memref<memref<4xi32>>) -> memref<4xi32>
// CALLER:   memref.dealloc %f : memref<4xi32>
// CALLER:   call @twice(%g, %g, %c) : (memref<4xi32>, memref<4xi32>, i1) -> ()
// CALLER:   return
// CALLER: }
// CALLER: func.func @main() {
// CALLER:   %true = arith.constant true
// CALLER:   %false = arith.constant false
// CALLER:   call @run(%true) : (i1) -> ()
// CALLER:   call @run(%false) : (i1) -> ()
// CALLER:   return
// CALLER: }
