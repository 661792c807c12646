// Nothing reads the lock but the ops that take it, and it must stay all the same.
// RUN: bufd-opt %s --canonicalize | FileCheck %s

// CHECK: scf.while
// CHECK: memref.atomic_rmw assign
// CHECK: memref.store
// CHECK: memref.atomic_rmw assign
func.func @count(%n: index, %total: memref<i32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %free = arith.constant 0 : i32
  %taken = arith.constant 1 : i32
  %lock = memref.alloca() : memref<i32>
  memref.store %free, %lock[] : memref<i32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.while : () -> () {
      %was = memref.atomic_rmw assign %taken, %lock[] : (i32, memref<i32>) -> i32
      %busy = arith.cmpi ne, %was, %free : i32
      scf.condition(%busy)
    } do {
      scf.yield
    }
    %old = memref.load %total[] : memref<i32>
    %new = arith.addi %old, %taken : i32
    memref.store %new, %total[] : memref<i32>
    %held = memref.atomic_rmw assign %free, %lock[] : (i32, memref<i32>) -> i32
  }
  return
}
