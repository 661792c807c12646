// RUN: bufd-opt %s --plan-buffers >%t
// RUN: FileCheck %s --implicit-check-not=linalg <%t
// RUN: tests/execute <%s >%t.expected
// RUN: tests/execute <%t | diff %t.expected -
// RUN: bufd-opt %s --buffer-deallocation-pipeline --plan-buffers=arena | tests/execute | diff %t.expected -

!row = memref<6xi32>
!grid = memref<1x2x3xi32>
!half = memref<6xi32, strided<[1], offset: 3>>
#same = affine_map<(t) -> (t)>

// CHECK-LABEL: func.func @elementwise
// CHECK: %[[A:.*]] = memref.alloc
// CHECK-NOT: memref.alloc
// CHECK: return %[[A]]
func.func @elementwise(%in: !row) -> !row {
  %a = memref.alloc() : !row
  affine.for %i = 0 to 6 {
    %x = affine.load %in[5 - %i] : !row
    affine.store %x, %a[%i] : !row
  }
  %b = memref.alloc() : !row
  affine.for %t = 0 to 6 step 4 {
    affine.for %i = #same(%t) to min affine_map<(t) -> (t + 4, 6)>(%t) {
      %x = affine.load %a[%i] : !row
      %y = arith.muli %x, %x : i32
      affine.store %y, %b[%i] : !row
    }
  }
  %c = memref.alloc() : !row
  affine.parallel (%t) = (0) to (6) step (3) {
    affine.parallel (%i) = (%t) to (%t + 3) {
      %x = affine.load %b[%i] : !row
      %y = arith.addi %x, %x : i32
      affine.store %y, %c[%i] : !row
    }
  }
  return %c : !row
}

// CHECK-LABEL: func.func @structured_control_flow
// CHECK: %[[A:.*]] = memref.alloc
// CHECK-NOT: memref.alloc
// CHECK: memref.collapse_shape %[[A]]
func.func @structured_control_flow(%v: i32) -> !row {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %a = memref.alloc() : !grid
  scf.parallel (%h, %i, %j) = (%c0, %c0, %c0) to (%c1, %c2, %c3) step (%c1, %c1, %c1) {
    %x = arith.index_cast %j : index to i32
    memref.store %x, %a[%h, %i, %j] : !grid
  }
  %b = memref.alloc() : !grid
  scf.for %j = %c0 to %c3 step %c1 {
    scf.for %i = %c0 to %c2 step %c1 {
      %x = memref.load %a[%c0, %i, %j] : !grid
      %y = arith.addi %x, %v : i32
      memref.store %y, %b[%c0, %i, %j] : !grid
    }
  }
  %flat = memref.collapse_shape %b [[0, 1, 2]] : !grid into !row
  return %flat : !row
}

// The reader would see what it has written: out of order, in tiles that overlap, or a second time.
// CHECK-LABEL: func.func @not_in_step
// CHECK: affine.store {{.*}}, %[[A:.*]][
// CHECK: affine.load %[[A]][
// CHECK-NOT: %[[A]][
// CHECK: affine.store {{.*}}, %[[B:.*]][
// CHECK: affine.load %[[B]][
// CHECK-NOT: %[[B]][
// CHECK: affine.store {{.*}}, %[[C:.*]][
// CHECK: affine.load %[[C]][
// CHECK-NOT: %[[C]][
// CHECK: return
func.func @not_in_step(%in: !row) -> !row {
  %a = memref.alloc() : !row
  affine.for %i = 0 to 6 {
    %x = affine.load %in[5 - %i] : !row
    affine.store %x, %a[%i] : !row
  }
  %b = memref.alloc() : !row
  affine.for %i = 0 to 6 {
    %x = affine.load %a[5 - %i] : !row
    affine.store %x, %b[%i] : !row
  }
  %c = memref.alloc() : !row
  affine.for %t = 0 to 6 step 2 {
    affine.for %i = #same(%t) to min affine_map<(t) -> (t + 3, 6)>(%t) {
      %x = affine.load %b[%i] : !row
      %y = arith.addi %x, %x : i32
      affine.store %y, %c[%i] : !row
    }
  }
  %d = memref.alloc() : !row
  affine.for %again = 0 to 2 {
    affine.for %i = 0 to 6 {
      %x = affine.load %c[%i] : !row
      %y = arith.addi %x, %x : i32
      affine.store %y, %d[%i] : !row
    }
  }
  return %d : !row
}

// The first fill is dead. The second is not, since the last loop misses an element.
// CHECK-LABEL: func.func @dead_fill
// CHECK-NOT: affine.store %arg0
// CHECK: affine.store %arg1
// CHECK: affine.store %arg0
func.func @dead_fill(%v: i32, %w: i32) -> !row {
  %a = memref.alloc() : !row
  affine.for %i = 0 to 6 { affine.store %v, %a[%i] : !row }
  affine.for %i = 0 to 6 { affine.store %w, %a[%i] : !row }
  affine.for %i = 0 to 5 { affine.store %v, %a[%i] : !row }
  return %a : !row
}

// CHECK-LABEL: func.func @shared_fill
// CHECK-NEXT: affine.for
// CHECK-NEXT: affine.store %arg2, %arg0
// CHECK: affine.for
// CHECK-NEXT: affine.store %arg2, %arg1
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @shared_fill(%a: !row, %b: !row, %v: i32) {
  %z = memref.alloc() : !row
  affine.for %i = 0 to 6 { affine.store %v, %z[%i] : !row }
  memref.copy %z, %a : !row to !row
  affine.for %i = 0 to 6 {
    %x = affine.load %z[%i] : !row
    affine.store %x, %b[%i] : !row
  }
  return
}

// The fill of the padding moves up with its bounds, and the values are computed in the slice.
// CHECK-LABEL: func.func @pad
// CHECK: memref.alloc() : memref<12xi32>
// CHECK: scf.for
// CHECK: affine.store {{.*}} strided<[1], offset: 3>>
// CHECK-NOT: memref.copy
func.func @pad(%in: !row, %v: i32) -> i32 {
  %a = memref.alloc() : !row
  affine.for %i = 0 to 6 {
    %x = affine.load %in[5 - %i] : !row
    affine.store %x, %a[%i] : !row
  }
  %padded = memref.alloc() : memref<12xi32>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  scf.for %i = %c0 to %c12 step %c1 { memref.store %v, %padded[%i] : memref<12xi32> }
  %middle = memref.subview %padded[3] [6] [1] : memref<12xi32> to !half
  memref.copy %a, %middle : !row to !half
  %x = affine.load %padded[2] : memref<12xi32>
  %y = affine.load %padded[3] : memref<12xi32>
  %z = arith.muli %x, %y : i32
  return %z : i32
}

// CHECK-LABEL: func.func @copies_back
// CHECK: affine.for {{.*}} iter_args
// CHECK: scf.if
// CHECK-NEXT: affine.for
func.func @copies_back(%in: !row) -> !row {
  %old = memref.alloc() : !row
  %new = memref.alloc() : !row
  memref.copy %in, %old : !row to !row
  affine.for %step = 0 to 3 {
    affine.for %i = 0 to 6 {
      %x = affine.load %old[5 - %i] : !row
      %y = arith.addi %x, %x : i32
      affine.store %y, %new[%i] : !row
    }
    affine.for %i = 0 to 6 {
      %x = affine.load %new[%i] : !row
      affine.store %x, %old[%i] : !row
    }
  }
  return %old : !row
}

// Nothing may be left to lower a linalg.fill.
// CHECK-LABEL: func.func @splat
// CHECK: memref.copy
memref.global "private" constant @ones : !row = dense<1>
func.func @splat(%a: !row) {
  %ones = memref.get_global @ones : !row
  memref.copy %ones, %a : !row to !row
  return
}

// CHECK-LABEL: func.func @show
func.func @show(%a: !row) {
  %c0 = arith.constant 0 : index
  %all = vector.load %a[%c0] : !row, vector<6xi32>
  vector.print %all : vector<6xi32>
  return
}

memref.global "private" constant @input : !row = dense<[1, 2, 3, 4, 5, 6]>
func.func @main() {
  %in = memref.get_global @input : !row
  %v = arith.constant 7 : i32
  %w = arith.constant 9 : i32
  %a = call @elementwise(%in) : (!row) -> !row
  call @show(%a) : (!row) -> ()
  %b = call @structured_control_flow(%v) : (i32) -> !row
  call @show(%b) : (!row) -> ()
  %c = call @not_in_step(%in) : (!row) -> !row
  call @show(%c) : (!row) -> ()
  %d = call @dead_fill(%v, %w) : (i32, i32) -> !row
  call @show(%d) : (!row) -> ()
  call @shared_fill(%a, %b, %w) : (!row, !row, i32) -> ()
  call @show(%a) : (!row) -> ()
  call @show(%b) : (!row) -> ()
  %e = call @pad(%in, %v) : (!row, i32) -> i32
  vector.print %e : i32
  %f = call @copies_back(%in) : (!row) -> !row
  call @show(%f) : (!row) -> ()
  call @splat(%f) : (!row) -> ()
  call @show(%f) : (!row) -> ()
  return
}
