// A buffer is compared only with the values that it can have become.
// RUN: bufd-opt %s --ownership-based-buffer-deallocation | FileCheck %s --implicit-check-not=bufferization.dealloc
// RUN: differential --file %s --no-leaks --passes buffer-deallocation-pipeline
// RUN: bufd-opt %s --buffer-deallocation-pipeline | tests/execute | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines

// VALUES: 1 3 1 1 9 9 2 4 2 4 1 2

!m = memref<i32>

// CHECK-LABEL: func.func private @new(
func.func private @new(%x: index) -> !m {
  %m = memref.alloc() : !m
  %v = arith.index_cast %x : index to i32
  memref.store %v, %m[] : !m
  return %m : !m
}

func.func private @show(%a: !m, %b: !m) {
  %x = memref.load %a[] : !m
  %y = memref.load %b[] : !m
  vector.print %x : i32
  vector.print %y : i32
  return
}

// CHECK-LABEL: func.func private @independent(
// CHECK-COUNT-4: bufferization.dealloc (%{{[0-9]+}} : memref<i32>) if (%{{[a-z_0-9]+}}) retain (%{{[0-9]+}} : memref<i32>)
func.func private @independent(%p: i1, %1: index, %2: index, %3: index, %4: index) -> (!m, !m) {
  %a = call @new(%1) : (index) -> !m
  %b = call @new(%2) : (index) -> !m
  %c = call @new(%3) : (index) -> !m
  %d = call @new(%4) : (index) -> !m
  %r = arith.select %p, %a, %b : !m
  %s = arith.select %p, %c, %d : !m
  return %r, %s : !m, !m
}

// %a and %b can be in %s only if they are in %r.
// CHECK-LABEL: func.func private @chain(
// CHECK-COUNT-3: bufferization.dealloc (%{{[0-9]+}} : memref<i32>) if (%{{[a-z_0-9]+}}) retain (%{{[0-9]+}} : memref<i32>)
func.func private @chain(%p: i1, %1: index, %2: index, %4: index) -> (!m, !m) {
  %a = call @new(%1) : (index) -> !m
  %b = call @new(%2) : (index) -> !m
  %c = call @new(%4) : (index) -> !m
  %r = arith.select %p, %a, %b : !m
  %s = arith.select %p, %r, %c : !m
  return %r, %s : !m, !m
}

// What the loop carries stays apart, so neither iterations nor the end compare one with the other.
// CHECK-LABEL: func.func private @carried(
// CHECK-COUNT-4: bufferization.dealloc (%{{[a-z0-9]+}} : memref<i32>) if (%{{[a-z_0-9]+}}) retain (%{{[0-9]+}} : memref<i32>)
func.func private @carried(%p: i1, %1: index, %2: index) {
  %a = call @new(%1) : (index) -> !m
  %b = call @new(%2) : (index) -> !m
  %r:2 = affine.for %i = 0 to 10 iter_args(%x = %a, %y = %b) -> (!m, !m) {
    %u = func.call @new(%i) : (index) -> !m
    %v = func.call @new(%i) : (index) -> !m
    %s = arith.select %p, %u, %x : !m
    %t = arith.select %p, %v, %y : !m
    affine.yield %s, %t : !m, !m
  }
  call @show(%r#0, %r#1) : (!m, !m) -> ()
  return
}

// The results of @chain may be one allocation.
// CHECK-LABEL: func.func @main(
// CHECK: bufferization.dealloc
func.func @main() {
  %c0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %2 = arith.constant 2 : index
  %3 = arith.constant 3 : index
  %4 = arith.constant 4 : index
  affine.for %i = 0 to 2 {
    %p = arith.cmpi eq, %i, %c0 : index
    %r:2 = func.call @independent(%p, %1, %2, %3, %4) : (i1, index, index, index, index) -> (!m, !m)
    func.call @show(%r#0, %r#1) : (!m, !m) -> ()
    %s:2 = func.call @chain(%p, %1, %2, %4) : (i1, index, index, index) -> (!m, !m)
    func.call @show(%s#0, %s#1) : (!m, !m) -> ()
    func.call @carried(%p, %1, %2) : (i1, index, index) -> ()
  }
  return
}
