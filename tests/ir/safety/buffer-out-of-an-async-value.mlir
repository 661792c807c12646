// A buffer that comes out of a value, in a task or in a callee, stays until its last use. So do the
// buffers that it holds.
// RUN: differential --file %s --passes buffer-deallocation-pipeline | grep '0 failed, 0 refused'

!m = memref<4xi32>
!box = memref<!m>
!value = !async.value<!m>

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

func.func private @unpack(%v: !value, %box: !box) {
  %m = "async.await"(%v) : (!value) -> !m
  memref.store %m, %box[] : !box
  return
}

func.func @main() {
  %k = arith.constant 7 : i32
  %by_task = memref.alloca() : !box
  %by_callee = memref.alloca() : !box
  %loaded = scf.execute_region -> !m {
    %a:2 = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
      %m = func.call @new(%k) : (i32) -> !m
      "async.yield"(%m) : (!m) -> ()
    }) : () -> (!async.token, !value)
    %done = "async.execute"(%a#1) <{operandSegmentSizes = array<i32: 0, 1>}> ({
    ^bb0(%m: !m):
      memref.store %m, %by_task[] : !box
      "async.yield"() : () -> ()
    }) : (!value) -> !async.token
    "async.await"(%done) : (!async.token) -> ()

    %b:2 = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
      %m = func.call @new(%k) : (i32) -> !m
      "async.yield"(%m) : (!m) -> ()
    }) : () -> (!async.token, !value)
    func.call @unpack(%b#1, %by_callee) : (!value, !box) -> ()

    %c:2 = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
      %m = func.call @new(%k) : (i32) -> !m
      %box = memref.alloc() : !box
      memref.store %m, %box[] : !box
      "async.yield"(%box) : (!box) -> ()
    }) : () -> (!async.token, !async.value<!box>)
    %box = "async.await"(%c#1) : (!async.value<!box>) -> !box
    %m = memref.load %box[] : !box
    scf.yield %m : !m
  }
  %x = memref.load %by_task[] : !box
  %y = memref.load %by_callee[] : !box
  call @show(%x) : (!m) -> ()
  call @show(%y) : (!m) -> ()
  call @show(%loaded) : (!m) -> ()
  return
}
