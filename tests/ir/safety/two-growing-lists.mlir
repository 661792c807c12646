// Both lists share a callee that reallocates, and the program frees only one.
// RUN: differential --file %s --passes 'buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

!d = memref<?xi32>

func.func private @push(%v: !d, %n: index, %x: i32) -> !d {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %cap = memref.dim %v, %c0 : !d
  %full = arith.cmpi uge, %n, %cap : index
  %w = scf.if %full -> !d {
    %m = arith.muli %cap, %c2 : index
    %g = memref.realloc %v(%m) : !d to !d
    scf.yield %g : !d
  } else {
    scf.yield %v : !d
  }
  memref.store %x, %w[%n] : !d
  return %w : !d
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %a = memref.alloc(%c1) : !d
  %b = memref.alloc(%c1) : !d
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%v = %a) -> !d {
    %w = func.call @push(%v, %i, %k7) : (!d, index, i32) -> !d
    scf.yield %w : !d
  }
  %s = scf.for %i = %c0 to %c4 step %c1 iter_args(%v = %b) -> !d {
    %w = func.call @push(%v, %i, %k1) : (!d, index, i32) -> !d
    scf.yield %w : !d
  }
  %p1 = memref.load %r[%c3] : !d
  vector.print %p1 : i32
  %p2 = memref.load %s[%c3] : !d
  vector.print %p2 : i32
  memref.dealloc %r : !d
  return
}
