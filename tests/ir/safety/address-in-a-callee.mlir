// An address or a pointer keeps its buffer alive wherever a callee, a task or a reduction puts it.
// RUN: bufd-opt %s --buffer-deallocation-pipeline | differential --file /dev/stdin --passes symbol-dce | grep '0 failed, 0 refused'

!m = memref<1xi32>
!cell = memref<i64>

memref.global "private" @kept : !cell = uninitialized

func.func private @new(%k: i32) -> !m {
  %m = memref.alloc() : !m
  linalg.fill ins(%k : i32) outs(%m : !m)
  return %m : !m
}

func.func private @address(%m: !m) -> i64 {
  %index = memref.extract_aligned_pointer_as_index %m : !m -> index
  %address = arith.index_cast %index : index to i64
  return %address : i64
}

func.func private @show(%address: i64) {
  %pointer = "llvm.inttoptr"(%address) : (i64) -> !llvm.ptr
  %x = "llvm.load"(%pointer) : (!llvm.ptr) -> i32
  vector.print %x : i32
  return
}

func.func private @keep(%address: i64, %unused: f32) {
  %cell = memref.get_global @kept : !cell
  memref.store %address, %cell[] : !cell
  return
}

func.func private @by_an_indirect_call(%k: i32) {
  %zero = arith.constant 0.0 : f32
  scf.execute_region {
    %m = func.call @new(%k) : (i32) -> !m
    %address = func.call @address(%m) : (!m) -> i64
    %f = func.constant @keep : (i64, f32) -> ()
    func.call_indirect %f(%address, %zero) : (i64, f32) -> ()
    scf.yield
  }
  %cell = memref.get_global @kept : !cell
  %found = memref.load %cell[] : !cell
  call @show(%found) : (i64) -> ()
  return
}

func.func private @put(%address: i64, %box: memref<!cell>) {
  %cell = memref.load %box[] : memref<!cell>
  memref.store %address, %cell[] : !cell
  return
}

func.func private @in_a_boxed_cell(%k: i32) {
  %cell = memref.alloca() : !cell
  %box = memref.alloca() : memref<!cell>
  memref.store %cell, %box[] : memref<!cell>
  %m = call @new(%k) : (i32) -> !m
  %address = call @address(%m) : (!m) -> i64
  call @put(%address, %box) : (i64, memref<!cell>) -> ()
  %found = memref.load %cell[] : !cell
  call @show(%found) : (i64) -> ()
  return
}

func.func private @as_a_value_of_a_task(%k: i32) {
  %found = scf.execute_region -> i64 {
    %m = func.call @new(%k) : (i32) -> !m
    %address = func.call @address(%m) : (!m) -> i64
    %task:2 = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
      "async.yield"(%address) : (i64) -> ()
    }) : () -> (!async.token, !async.value<i64>)
    %awaited = "async.await"(%task#1) : (!async.value<i64>) -> i64
    scf.yield %awaited : i64
  }
  call @show(%found) : (i64) -> ()
  return
}

func.func private @out_of_a_reduction(%k: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %none = arith.constant 0 : i64
  %found = scf.parallel (%i) = (%c0) to (%c1) step (%c1) init (%none) -> i64 {
    scf.reduce(%none : i64) {
    ^bb0(%x: i64, %y: i64):
      %m = func.call @new(%k) : (i32) -> !m
      %address = func.call @address(%m) : (!m) -> i64
      scf.reduce.return %address : i64
    }
  }
  call @show(%found) : (i64) -> ()
  return
}

func.func private @show_later(%address: i64) {
  "omp.task"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    func.call @show(%address) : (i64) -> ()
    "omp.terminator"() : () -> ()
  }) : () -> ()
  return
}

func.func private @in_a_task_of_a_callee(%k: i32) {
  scf.execute_region {
    %m = func.call @new(%k) : (i32) -> !m
    %address = func.call @address(%m) : (!m) -> i64
    func.call @show_later(%address) : (i64) -> ()
    scf.yield
  }
  "omp.taskwait"() : () -> ()
  return
}

func.func private @free(%value: !async.value<!m>) {
  %m = "async.await"(%value) : (!async.value<!m>) -> !m
  memref.dealloc %m : !m
  return
}

func.func private @freed_by_a_callee(%k: i32) {
  %m = call @new(%k) : (i32) -> !m
  %task:2 = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    "async.yield"(%m) : (!m) -> ()
  }) : () -> (!async.token, !async.value<!m>)
  call @free(%task#1) : (!async.value<!m>) -> ()
  return
}

func.func @main() {
  %k = arith.constant 7 : i32
  call @by_an_indirect_call(%k) : (i32) -> ()
  call @in_a_boxed_cell(%k) : (i32) -> ()
  call @as_a_value_of_a_task(%k) : (i32) -> ()
  call @out_of_a_reduction(%k) : (i32) -> ()
  call @in_a_task_of_a_callee(%k) : (i32) -> ()
  call @freed_by_a_callee(%k) : (i32) -> ()
  return
}
