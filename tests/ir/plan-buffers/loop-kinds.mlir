// Each kind of loop gets two buffers, whether it copies its new value back or yields it.
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline --plan-buffers >%t
// RUN: FileCheck %s --check-prefixes=CHECK,COPIED <%t
// RUN: tests/execute <%t | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines
// RUN: bufd-opt %s --one-shot-bufferize='bufferize-function-boundaries allow-return-allocs-from-loops' --buffer-deallocation-pipeline --plan-buffers | FileCheck %s
// RUN: differential --file %s
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries --plan-buffers --explain 2>&1 >/dev/null | FileCheck %s --check-prefix=CAUSES --implicit-check-not='[pass]'

// The two buffers keep the cause of the allocation that they stand for.
// CAUSES: allocates an unknown number of bytes (memref<?x?xi32>), because writing {{.*}} [conflict]

// VALUES: 1 2 1 1 1 1 1 2 8 2 2 2 2 1 8 128 8 8 8 8 2 128 32768 128 128 128 128 128

!t = tensor<2x2xi32>
!d = tensor<?x?xi32>

// The test reads the old value too.
// CHECK-LABEL: func.func private @while
// CHECK: scf.while
// CHECK-NOT: memref.{{alloc|copy|dealloc}}
// CHECK: scf.yield
func.func private @while(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %first = tensor.splat %one : !t
  %r:3 = scf.while (%old = %first, %i = %c0) : (!t, index) -> (index, i32, !t) {
    %goes_on = arith.cmpi ult, %i, %n : index
    %seen = tensor.extract %old[%c1, %c1] : !t
    scf.condition(%goes_on) %i, %seen, %old : index, i32, !t
  } do {
  ^bb0(%i: index, %seen: i32, %old: !t):
    %zeros = linalg.fill ins(%zero : i32) outs(%old : !t) -> !t
    %new = linalg.matmul ins(%old, %old : !t, !t) outs(%zeros : !t) -> !t
    %next = arith.addi %i, %c1 : index
    scf.yield %new, %next : !t, index
  }
  %v = tensor.extract %r#2[%c0, %c0] : !t
  %least = arith.minsi %v, %r#1 : i32
  return %least : i32
}

// The new value leaves the loop, so the copy stays.
// CHECK-LABEL: func.func private @tested_last
// COPIED: scf.while
// COPIED-NOT: memref.{{alloc|dealloc}}
// COPIED: scf.yield
func.func private @tested_last(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %first = tensor.splat %one : !t
  %r:2 = scf.while (%i = %c0, %old = %first) : (index, !t) -> (index, !t) {
    %zeros = linalg.fill ins(%zero : i32) outs(%old : !t) -> !t
    %new = linalg.matmul ins(%old, %old : !t, !t) outs(%zeros : !t) -> !t
    %next = arith.addi %i, %c1 : index
    %goes_on = arith.cmpi ult, %i, %n : index
    scf.condition(%goes_on) %next, %new : index, !t
  } do {
  ^bb0(%i: index, %new: !t):
    scf.yield %i, %new : index, !t
  }
  %v = tensor.extract %r#1[%c0, %c0] : !t
  return %v : i32
}

// CHECK-LABEL: func.func private @affine
// CHECK: affine.for
// CHECK-NOT: memref.{{alloc|copy|dealloc}}
// CHECK: affine.yield
func.func private @affine(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %first = tensor.splat %one : !t
  %last = affine.for %i = 0 to %n iter_args(%old = %first) -> !t {
    %zeros = linalg.fill ins(%zero : i32) outs(%old : !t) -> !t
    %new = linalg.matmul ins(%old, %old : !t, !t) outs(%zeros : !t) -> !t
    affine.yield %new : !t
  }
  %v = tensor.extract %last[%c0, %c0] : !t
  return %v : i32
}

// CHECK-LABEL: func.func private @dynamic
// CHECK: scf.for
// CHECK-NOT: memref.{{alloc|copy|dealloc}}
// CHECK: scf.yield
func.func private @dynamic(%n: index, %size: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %first = tensor.splat %one[%size, %size] : !d
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %first) -> !d {
    %zeros = linalg.fill ins(%zero : i32) outs(%old : !d) -> !d
    %new = linalg.matmul ins(%old, %old : !d, !d) outs(%zeros : !d) -> !d
    scf.yield %new : !d
  }
  %v = tensor.extract %last[%c0, %c0] : !d
  return %v : i32
}

// CHECK-LABEL: func.func private @dynamic_while
// CHECK: scf.while
// CHECK-NOT: memref.{{alloc|copy|dealloc}}
// CHECK: scf.yield
func.func private @dynamic_while(%n: index, %first: !d) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %r:2 = scf.while (%old = %first, %i = %c0) : (!d, index) -> (index, !d) {
    %goes_on = arith.cmpi ult, %i, %n : index
    scf.condition(%goes_on) %i, %old : index, !d
  } do {
  ^bb0(%i: index, %old: !d):
    %zeros = linalg.fill ins(%zero : i32) outs(%old : !d) -> !d
    %new = linalg.matmul ins(%old, %old : !d, !d) outs(%zeros : !d) -> !d
    %next = arith.addi %i, %c1 : index
    scf.yield %new, %next : !d, index
  }
  %v = tensor.extract %r#1[%c0, %c0] : !d
  return %v : i32
}

// Its buffers cannot be the same in each iteration.
// CHECK-LABEL: func.func private @growing
// CHECK: scf.for
// CHECK: memref.alloc
// CHECK: scf.yield
func.func private @growing(%n: index, %size: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %first = tensor.splat %one[%size, %size] : !d
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%old = %first) -> !d {
    %rows = tensor.dim %old, %c0 : !d
    %columns = tensor.dim %old, %c1 : !d
    %more = arith.addi %rows, %c1 : index
    %v = tensor.extract %old[%c0, %c0] : !d
    %square = arith.muli %v, %v : i32
    %twice = arith.addi %square, %square : i32
    %new = tensor.splat %twice[%more, %columns] : !d
    scf.yield %new : !d
  }
  %v = tensor.extract %last[%n, %c0] : !d
  return %v : i32
}

// CHECK-LABEL: func.func private @nested
// CHECK-COUNT-2: scf.for
// CHECK-NOT: memref.{{alloc|copy|dealloc}}
// CHECK: scf.yield
func.func private @nested(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %first = tensor.splat %one : !t
  %last = scf.for %k = %c0 to %n step %c1 iter_args(%start = %first) -> !t {
    %end = scf.for %i = %c0 to %k step %c1 iter_args(%old = %start) -> !t {
      %zeros = linalg.fill ins(%zero : i32) outs(%old : !t) -> !t
      %new = linalg.matmul ins(%old, %old : !t, !t) outs(%zeros : !t) -> !t
      scf.yield %new : !t
    }
    scf.yield %end : !t
  }
  %v = tensor.extract %last[%c0, %c0] : !t
  return %v : i32
}

// CHECK-LABEL: func.func @main
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1 : i32
  scf.for %n = %c0 to %c4 step %c1 {
    %ones = tensor.splat %one[%c2, %c2] : !d
    %0 = func.call @while(%n) : (index) -> i32
    vector.print %0 : i32
    %1 = func.call @tested_last(%n) : (index) -> i32
    vector.print %1 : i32
    %2 = func.call @affine(%n) : (index) -> i32
    vector.print %2 : i32
    %3 = func.call @dynamic(%n, %c2) : (index, index) -> i32
    vector.print %3 : i32
    %4 = func.call @dynamic_while(%n, %ones) : (index, !d) -> i32
    vector.print %4 : i32
    %5 = func.call @growing(%n, %c2) : (index, index) -> i32
    vector.print %5 : i32
    %6 = func.call @nested(%n) : (index) -> i32
    vector.print %6 : i32
  }
  return
}
