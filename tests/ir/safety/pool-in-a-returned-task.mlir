// A task that outlives its function adds to a pool. The caller still frees its own operands.
// RUN: differential --file %s --passes buffer-deallocation-pipeline --no-leaks | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>

func.func private @new(%k: i32) -> !m {
  %m = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%m : !m)
  return %m : !m
}

func.func private @show(%m: !m) {
  %c0 = arith.constant 0 : index
  %x = memref.load %m[%c0] : !m
  vector.print %x : i32
  return
}

func.func private @start(%box: !box) -> !async.token {
  %k = arith.constant 7 : i32
  %token = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %m = func.call @new(%k) : (i32) -> !m
    memref.store %m, %box[] : !box
    "async.yield"() : () -> ()
  }) : () -> !async.token
  return %token : !async.token
}

func.func @main() {
  %box = memref.alloc() : !box
  %token = call @start(%box) : (!box) -> !async.token
  "async.await"(%token) : (!async.token) -> ()
  %m = memref.load %box[] : !box
  call @show(%m) : (!m) -> ()
  return
}
