// RUN: bufd-opt %s --buffer-hoisting | FileCheck %s --check-prefixes=ALL,HOIST
// RUN: bufd-opt %s --buffer-loop-hoisting | FileCheck %s --check-prefixes=ALL,LOOP
// RUN: bufd-opt %s --promote-buffers-to-stack | FileCheck %s --check-prefixes=ALL,STACK
// RUN: bufd-opt %s --optimize-allocation-liveness | FileCheck %s --check-prefixes=ALL,EARLY
// RUN: bufd-opt %s --promote-buffers-to-stack=max-alloc-size-in-bytes=3 | not grep -q alloca
// RUN: bufd-opt %s --buffer-hoisting --buffer-loop-hoisting --optimize-allocation-liveness >%t
// RUN: tests/execute <%t | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines
// RUN: bufd-opt %s --promote-buffers-to-stack | tests/execute | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines

// VALUES: 9 0 1 9 0 9 0 0 1 9 9 9 9 9

func.func @show(%m: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %v = memref.load %m[%c0] : memref<1xi32>
  vector.print %v : i32
  return
}

// ALL-LABEL: func.func @branch
// HOIST-NEXT: memref.alloc()
// HOIST-NEXT: scf.if
// STACK: memref.alloca()
func.func @branch(%p: i1, %x: memref<1xi32>, %v: i32) {
  %r = scf.if %p -> memref<1xi32> {
    %a = memref.alloc() : memref<1xi32>
    linalg.fill ins(%v : i32) outs(%a : memref<1xi32>)
    scf.yield %a : memref<1xi32>
  } else {
    scf.yield %x : memref<1xi32>
  }
  func.call @show(%r) : (memref<1xi32>) -> ()
  return
}

// ALL-LABEL: func.func @freed_in_loop
// LOOP-NEXT: memref.alloc()
// LOOP-NEXT: scf.for
// LOOP: }
// LOOP-NEXT: memref.dealloc
// STACK-NEXT: memref.alloca()
// STACK-NOT: memref.dealloc
func.func @freed_in_loop(%from: i32, %to: i32, %step: i32) {
  scf.for %i = %from to %to step %step : i32 {
    %a = memref.alloc() : memref<1xi32>
    linalg.fill ins(%i : i32) outs(%a : memref<1xi32>)
    func.call @show(%a) : (memref<1xi32>) -> ()
    memref.dealloc %a : memref<1xi32>
  }
  return
}

// ALL-LABEL: func.func @carried
// ALL-NEXT: scf.for
// ALL-NEXT: memref.alloc()
func.func @carried(%from: i32, %to: i32, %step: i32, %x: memref<1xi32>) {
  %r = scf.for %i = %from to %to step %step iter_args(%old = %x) -> memref<1xi32> : i32 {
    %new = memref.alloc() : memref<1xi32>
    linalg.fill ins(%i : i32) outs(%new : memref<1xi32>)
    func.call @show(%old) : (memref<1xi32>) -> ()
    scf.yield %new : memref<1xi32>
  }
  return
}

// ALL-LABEL: func.func @loop_of_branches
// LOOP-NEXT: memref.alloc() {temporary}
// STACK-NEXT: memref.alloca() {temporary}
// ALL: ^bb1(
// ALL: memref.alloc() {carried}
func.func @loop_of_branches(%from: i32, %to: i32, %step: i32, %x: memref<1xi32>) {
  cf.br ^loop(%from, %x : i32, memref<1xi32>)
^loop(%i: i32, %old: memref<1xi32>):
  %new = memref.alloc() {carried} : memref<1xi32>
  %t = memref.alloc() {temporary} : memref<1xi32>
  linalg.fill ins(%i : i32) outs(%new : memref<1xi32>)
  memref.copy %old, %t : memref<1xi32> to memref<1xi32>
  func.call @show(%t) : (memref<1xi32>) -> ()
  %next = arith.addi %i, %step : i32
  %more = arith.cmpi slt, %next, %to : i32
  cf.cond_br %more, ^loop(%next, %new : i32, memref<1xi32>), ^done
^done:
  return
}

// ALL-LABEL: func.func @parallel
// ALL-NEXT: scf.forall
// LOOP-NEXT: memref.alloc()
// STACK-NEXT: memref.alloca()
func.func @parallel() {
  scf.forall (%i) in (2) {
    %a = memref.alloc() : memref<1xi32>
    %v = arith.index_cast %i : index to i32
    linalg.fill ins(%v : i32) outs(%a : memref<1xi32>)
    func.call @show(%a) : (memref<1xi32>) -> ()
    memref.dealloc %a : memref<1xi32>
  }
  return
}

// ALL-LABEL: func.func @late_free
// EARLY: memref.copy
// EARLY-NEXT: memref.dealloc %alloc :
// EARLY: call @show
// EARLY-NEXT: memref.dealloc
func.func @late_free(%v: i32, %x: memref<1xi32>, %p: i1) {
  %a = memref.alloc() : memref<1xi32>
  %b = memref.alloc() : memref<1xi32>
  linalg.fill ins(%v : i32) outs(%a : memref<1xi32>)
  memref.copy %a, %b : memref<1xi32> to memref<1xi32>
  %either = arith.select %p, %b, %x : memref<1xi32>
  func.call @show(%either) : (memref<1xi32>) -> ()
  func.call @show(%x) : (memref<1xi32>) -> ()
  memref.dealloc %b : memref<1xi32>
  memref.dealloc %a : memref<1xi32>
  return
}

func.func @consume(%m: memref<1xi32>) {
  func.call @show(%m) : (memref<1xi32>) -> ()
  memref.dealloc %m : memref<1xi32>
  return
}

// ALL-LABEL: func.func @freed_by_callee
// ALL-NEXT: scf.for
// ALL-NEXT: memref.alloc()
func.func @freed_by_callee(%from: i32, %to: i32, %step: i32, %v: i32) {
  scf.for %i = %from to %to step %step : i32 {
    %a = memref.alloc() : memref<1xi32>
    linalg.fill ins(%v : i32) outs(%a : memref<1xi32>)
    func.call @consume(%a) : (memref<1xi32>) -> ()
  }
  return
}

// ALL-LABEL: func.func @stored
// ALL-NEXT: scf.for
// ALL-NEXT: memref.alloc()
func.func @stored(%n: index, %box: memref<?xmemref<1xi32>>) {
  scf.for %i = %n to %n step %n {
    %a = memref.alloc() : memref<1xi32>
    memref.store %a, %box[%i] : memref<?xmemref<1xi32>>
  }
  return
}

// ALL-LABEL: func.func @sized_by_iteration
// ALL-NEXT: scf.for
// LOOP: arith.maxsi
// LOOP-NEXT: memref.alloc(
// ALL: scf.for
func.func @sized_by_iteration(%n: index) {
  scf.for %i = %n to %n step %n {
    scf.for %j = %n to %n step %n {
      %a = memref.alloc(%i) : memref<?xi32>
    }
  }
  return
}

// ALL-LABEL: func.func @two_ways_in
// ALL: ^bb1:
// ALL-NEXT: memref.alloc()
func.func @two_ways_in(%p: i1) {
  cf.cond_br %p, ^left, ^right
^left:
  %a = memref.alloc() : memref<1xi32>
  cf.br ^right
^right:
  cf.cond_br %p, ^left, ^done
^done:
  return
}

// ALL-LABEL: func.func @returned
// ALL-NEXT: scf.if
// ALL-NEXT: memref.alloc()
func.func @returned(%p: i1, %x: memref<1xi32>) -> memref<1xi32> {
  %r = scf.if %p -> memref<1xi32> {
    %a = memref.alloc() : memref<1xi32>
    scf.yield %a : memref<1xi32>
  } else {
    scf.yield %x : memref<1xi32>
  }
  return %r : memref<1xi32>
}

// ALL-LABEL: func.func @main
func.func @main() {
  %true = arith.constant true
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c9 = arith.constant 9 : i32
  %x = memref.alloc() : memref<1xi32>
  linalg.fill ins(%c9 : i32) outs(%x : memref<1xi32>)
  call @branch(%true, %x, %c9) : (i1, memref<1xi32>, i32) -> ()
  call @freed_in_loop(%c0, %c2, %c1) : (i32, i32, i32) -> ()
  call @carried(%c0, %c2, %c1, %x) : (i32, i32, i32, memref<1xi32>) -> ()
  call @loop_of_branches(%c0, %c2, %c1, %x) : (i32, i32, i32, memref<1xi32>) -> ()
  call @parallel() : () -> ()
  call @late_free(%c9, %x, %true) : (i32, memref<1xi32>, i1) -> ()
  call @freed_by_callee(%c0, %c2, %c1, %c9) : (i32, i32, i32, i32) -> ()
  func.call @show(%x) : (memref<1xi32>) -> ()
  return
}
