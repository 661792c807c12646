// RUN: bufd-opt %s --buffer-deallocation-simplification | FileCheck %s --implicit-check-not=bufferization.dealloc

// CHECK-LABEL: func.func @distinct
// CHECK: %[[A:.*]] = memref.alloc
// CHECK-NOT: extract_strided_metadata
// CHECK: bufferization.dealloc (%[[A]] : memref<1xi32>) if (%arg1){{$}}
// CHECK: return %arg2, %false
func.func @distinct(%x: memref<1xi32>, %p: i1, %q: i1) -> (i1, i1) {
  %a = memref.alloc() : memref<1xi32>
  %b = memref.alloc() : memref<1xi32>
  %base, %o, %n, %s = memref.extract_strided_metadata %a : memref<1xi32> -> memref<i32>, index, index, index
  %r:2 = bufferization.dealloc (%base, %b : memref<i32>, memref<1xi32>) if (%p, %q) retain (%b, %x : memref<1xi32>, memref<1xi32>)
  return %r#0, %r#1 : i1, i1
}

// CHECK-LABEL: func.func @may_alias
// CHECK: bufferization.dealloc ({{.*}}) if (%arg0) retain (%0 :
// CHECK: bufferization.dealloc ({{.*}}) if (%arg0) retain (%{{.*}} :
func.func @may_alias(%p: i1, %box: memref<memref<1xi32>>) -> (i1, i1) {
  %a = memref.alloc() : memref<1xi32>
  %b = memref.alloc() : memref<1xi32>
  %either = arith.select %p, %a, %b : memref<1xi32>
  %r = bufferization.dealloc (%a : memref<1xi32>) if (%p) retain (%either : memref<1xi32>)
  %c = memref.alloc() : memref<1xi32>
  memref.store %c, %box[] : memref<memref<1xi32>>
  %loaded = memref.load %box[] : memref<memref<1xi32>>
  %s = bufferization.dealloc (%c : memref<1xi32>) if (%p) retain (%loaded : memref<1xi32>)
  return %r, %s : i1, i1
}

// CHECK-LABEL: func.func @earlier_iteration
// CHECK: bufferization.dealloc ({{.*}}) if (%arg{{[0-9]+}}){{$}}
func.func @earlier_iteration(%n: index, %x: memref<1xi32>, %p: i1) {
  %r:2 = scf.for %i = %n to %n step %n iter_args(%old = %x, %owned = %p) -> (memref<1xi32>, i1) {
    %new = memref.alloc() : memref<1xi32>
    %kept = bufferization.dealloc (%old, %new : memref<1xi32>, memref<1xi32>) if (%owned, %p) retain (%new : memref<1xi32>)
    scf.yield %new, %kept : memref<1xi32>, i1
  }
  return
}
