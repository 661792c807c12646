// A buffer stops counting only where every path has freed it or handed it on.
// RUN: bufd-opt %s --stats-json=- -o /dev/null --max-peak-bytes=1100 | jq -r '.functions[] | "\(.name) \(.peak_bytes)"' | FileCheck %s --match-full-lines

// CHECK: freed_on_one_path 1100
func.func @freed_on_one_path(%c: i1) {
  %a = memref.alloc() : memref<100xi8>
  scf.if %c {
    memref.dealloc %a : memref<100xi8>
  }
  %b = memref.alloca() : memref<1000xi8>
  return
}

// CHECK-NEXT: freed_on_both_paths 1000
func.func @freed_on_both_paths(%c: i1) {
  %a = memref.alloc() : memref<100xi8>
  scf.if %c {
    memref.dealloc %a : memref<100xi8>
  } else {
    memref.dealloc %a : memref<100xi8>
  }
  %b = memref.alloca() : memref<1000xi8>
  return
}

// CHECK-NEXT: freed_in_a_loop_that_may_not_run 1100
func.func @freed_in_a_loop_that_may_not_run(%n: index) {
  %a = memref.alloc() : memref<100xi8>
  affine.for %i = 0 to %n {
    memref.dealloc %a : memref<100xi8>
  }
  %b = memref.alloca() : memref<1000xi8>
  return
}

// CHECK-NEXT: one_of_two 200
func.func @one_of_two(%c: i1) {
  %r = scf.if %c -> memref<?xi8> {
    %a = memref.alloc() : memref<100xi8>
    %any = memref.cast %a : memref<100xi8> to memref<?xi8>
    scf.yield %any : memref<?xi8>
  } else {
    %a = memref.alloc() : memref<200xi8>
    %any = memref.cast %a : memref<200xi8> to memref<?xi8>
    scf.yield %any : memref<?xi8>
  }
  memref.dealloc %r : memref<?xi8>
  return
}

// Each iteration has its own buffer and that of the one before.
// CHECK-NEXT: carried 200
func.func @carried(%init: memref<100xi8>, %n: index) {
  %true = arith.constant true
  %false = arith.constant false
  %r:2 = affine.for %i = 0 to %n iter_args(%old = %init, %owned = %false) -> (memref<100xi8>, i1) {
    %new = memref.alloc() : memref<100xi8>
    memref.copy %old, %new : memref<100xi8> to memref<100xi8>
    scf.if %owned {
      memref.dealloc %old : memref<100xi8>
    }
    affine.yield %new, %true : memref<100xi8>, i1
  }
  bufferization.dealloc (%r#0 : memref<100xi8>) if (%r#1)
  return
}

// CHECK-NEXT: carried_twice 300
func.func @carried_twice(%c: i1) {
  %a = memref.alloc() : memref<100xi8>
  %b = memref.alloc() : memref<100xi8>
  cf.br ^loop(%a, %b : memref<100xi8>, memref<100xi8>)
^loop(%older: memref<100xi8>, %old: memref<100xi8>):
  %new = memref.alloc() : memref<100xi8>
  memref.dealloc %older : memref<100xi8>
  cf.cond_br %c, ^loop(%old, %new : memref<100xi8>, memref<100xi8>), ^exit
^exit:
  memref.dealloc %old : memref<100xi8>
  memref.dealloc %new : memref<100xi8>
  return
}

// CHECK-NEXT: scoped_stack 100
func.func @scoped_stack(%n: index) {
  affine.for %i = 0 to %n {
    memref.alloca_scope {
      %a = memref.alloca() : memref<100xi8>
    }
  }
  %b = memref.alloca() : memref<60xi8>
  return
}

// CHECK-NEXT: reallocated 300
func.func @reallocated() {
  %a = memref.alloc() : memref<100xi8>
  %b = memref.realloc %a : memref<100xi8> to memref<200xi8>
  %c = memref.alloca() : memref<50xi8>
  memref.dealloc %b : memref<200xi8>
  return
}

// CHECK-NEXT: honest 100
func.func private @honest() -> (memref<100xi8>, i1) attributes {bufd.returns_ownership} {
  %a = memref.alloc() : memref<100xi8>
  %true = arith.constant true
  return %a, %true : memref<100xi8>, i1
}

// CHECK-NEXT: dishonest 10
func.func private @dishonest() -> (memref<10xi8>, i1) attributes {bufd.returns_ownership} {
  %a = memref.alloc() : memref<10xi8>
  %false = arith.constant false
  return %a, %false : memref<10xi8>, i1
}

// CHECK-NEXT: returned_flags 1010
func.func @returned_flags() {
  %a:2 = call @honest() : () -> (memref<100xi8>, i1)
  %b:2 = call @dishonest() : () -> (memref<10xi8>, i1)
  scf.if %a#1 {
    memref.dealloc %a#0 : memref<100xi8>
  }
  scf.if %b#1 {
    memref.dealloc %b#0 : memref<10xi8>
  }
  %c = memref.alloca() : memref<1000xi8>
  return
}
