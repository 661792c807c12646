// A pooled result is freed by its caller, though that takes a box which outlives it, and is called
// indirectly.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'
// RUN: (cat %s; sed -n 's|^// LEDGER: *||p' %s) >%t
// RUN: differential --file %t --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'
// RUN: bufd-opt %s --buffer-deallocation-pipeline | FileCheck %s

!m = memref<4xi32>
!box = memref<!m>

func.func private @new_or_cached(%box: !box, %c: i1) -> !m {
  %new = memref.alloc() : !m
  %cached = memref.load %box[] : !box
  %r = arith.select %c, %new, %cached : !m
  return %r : !m
}

// No caller has to pass it a pool.
// CHECK-NOT: @uses_body
// CHECK: func.func @uses(
func.func @uses(%box: !box, %c: i1) {
  %r = call @new_or_cached(%box, %c) : (!box, i1) -> !m
  return
}

// A box is pooled with its contents, which only this function's caller can free.
func.func private @new_or_inner(%outer: memref<!box>, %c: i1) -> !box {
  %new = memref.alloc() : !box
  %inner = memref.load %outer[] : memref<!box>
  %r = arith.select %c, %new, %inner : !box
  return %r : !box
}

func.func private @uses_inner(%outer: memref<!box>, %c: i1) {
  %r = call @new_or_inner(%outer, %c) : (memref<!box>, i1) -> !box
  return
}

// The new buffer is not the one that this frees.
func.func private @frees_cached(%c: i1) {
  %cached = memref.alloc() {bufferization.manual_deallocation} : !m
  %box = memref.alloca() : !box
  memref.store %cached, %box[] : !box
  %r = call @new_or_cached(%box, %c) : (!box, i1) -> !m
  memref.dealloc %r : !m
  return
}

func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  call @frees_cached(%false) : (i1) -> ()
  %m = memref.alloc() : !m
  %box = memref.alloca() : !box
  memref.store %m, %box[] : !box
  call @uses(%box, %true) : (!box, i1) -> ()
  %outer = memref.alloca() : memref<!box>
  memref.store %box, %outer[] : memref<!box>
  %f = func.constant @uses_inner : (memref<!box>, i1) -> ()
  func.call_indirect %f(%outer, %true) : (memref<!box>, i1) -> ()
  return
}

// The same holds in a module that has a ledger anyway.
// LEDGER: func.func @grow(%m: !m, %c: i1) -> !m {
// LEDGER:   %r = scf.if %c -> !m {
// LEDGER:     memref.dealloc %m : !m
// LEDGER:     %new = memref.alloc() : !m
// LEDGER:     scf.yield %new : !m
// LEDGER:   } else {
// LEDGER:     scf.yield %m : !m
// LEDGER:   }
// LEDGER:   return %r : !m
// LEDGER: }
