// The frees in a pool's own code must not make a result seem stale once callers count on it.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

func.func private @twice(%n: index, %c: i1) -> (!box, !box) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc() : !m
  %box = memref.alloc() : !box
  memref.store %m, %box[] : !box
  %token = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %loaded = memref.load %box[] : !box
    "async.yield"() : () -> ()
  }) : () -> !async.token
  "async.await"(%token) : (!async.token) -> ()
  %other = memref.alloca() : !box
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%last = %box) -> !box {
    %either = arith.select %c, %last, %other : !box
    scf.yield %either : !box
  }
  return %box, %box : !box, !box
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %true = arith.constant true
  %a, %b = call @twice(%c1, %true) : (index, i1) -> (!box, !box)
  return
}
