// RUN: bufd-opt %s --buffer-loop-hoisting | FileCheck %s --check-prefixes=ALL,LOOP
// RUN: bufd-opt %s --promote-buffers-to-stack | FileCheck %s --check-prefixes=ALL,STACK
// RUN: bufd-opt %s --buffer-loop-hoisting --promote-buffers-to-stack --buffer-deallocation-pipeline | tests/execute | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines

// VALUES: 0 1 8 4

// ALL-LABEL: func.func @run_once
// LOOP-NEXT: memref.alloc()
// LOOP-NEXT: affine.for
// LOOP: memref.dealloc
// LOOP-NEXT: return
func.func @run_once() {
  affine.for %i = 0 to 2 {
    scf.execute_region {
      %m = memref.alloc() : memref<index>
      memref.store %i, %m[] : memref<index>
      %x = memref.load %m[] : memref<index>
      vector.print %x : index
      memref.dealloc %m : memref<index>
      scf.yield
    }
  }
  return
}

// ALL-LABEL: func.func @kept_by_exit
// LOOP-NEXT: memref.alloc()
// LOOP-NEXT: scf.while
// STACK-NOT: alloca
func.func @kept_by_exit(%first: i32, %limit: i32) -> memref<i32> {
  %last = scf.while (%n = %first) : (i32) -> memref<i32> {
    %m = memref.alloc() : memref<i32>
    memref.store %n, %m[] : memref<i32>
    %more = arith.cmpi slt, %n, %limit : i32
    scf.condition(%more) %m : memref<i32>
  } do {
  ^bb0(%seen: memref<i32>):
    %x = memref.load %seen[] : memref<i32>
    %twice = arith.addi %x, %x : i32
    scf.yield %twice : i32
  }
  return %last : memref<i32>
}

// The exit hands on the buffer of the iteration before.
// ALL-LABEL: func.func @kept_by_next_test
// ALL: scf.while
// ALL-NEXT: memref.alloc()
func.func @kept_by_next_test(%first: i32, %limit: i32, %init: memref<i32>) {
  %r:3 = scf.while (%n = %first, %old = %init) : (i32, memref<i32>) -> (i32, memref<i32>, memref<i32>) {
    %m = memref.alloc() : memref<i32>
    memref.store %n, %m[] : memref<i32>
    %more = arith.cmpi slt, %n, %limit : i32
    scf.condition(%more) %n, %m, %old : i32, memref<i32>, memref<i32>
  } do {
  ^bb0(%x: i32, %new: memref<i32>, %unused: memref<i32>):
    %twice = arith.addi %x, %x : i32
    scf.yield %twice, %new : i32, memref<i32>
  }
  %x = memref.load %r#2[] : memref<i32>
  vector.print %x : i32
  return
}

// As sequential loops, the first takes 6 KiB of stack, the second 16 MB and the third any amount.
// ALL-LABEL: func.func @parallel
// STACK: memref.alloca()
// STACK: memref.alloc()
// STACK: memref.alloc()
func.func @parallel(%n: index, %x: i32) {
  affine.for %i = 0 to 4 {
    scf.forall (%j, %k) in (10, 10) {
      %m = memref.alloc() : memref<i32>
      memref.store %x, %m[] : memref<i32>
    }
  }
  affine.for %i = 0 to 10000 {
    scf.forall (%j, %k) in (10, 10) {
      %m = memref.alloc() : memref<i32>
      memref.store %x, %m[] : memref<i32>
    }
  }
  scf.forall (%j) in (%n) {
    %m = memref.alloc() : memref<i32>
    memref.store %x, %m[] : memref<i32>
  }
  return
}

// ALL-LABEL: func.func @main
func.func @main() {
  %one = arith.constant 1 : i32
  %five = arith.constant 5 : i32
  call @run_once() : () -> ()
  %m = call @kept_by_exit(%one, %five) : (i32, i32) -> memref<i32>
  %x = memref.load %m[] : memref<i32>
  vector.print %x : i32
  call @kept_by_next_test(%one, %five, %m) : (i32, i32, memref<i32>) -> ()
  return
}
