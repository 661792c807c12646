// RUN: differential --file %s
// RUN: differential --file %s --values | FileCheck %s --match-full-lines
// RUN: differential --file %s --passes 'one-shot-bufferize{unknown-type-conversion=identity-layout-map allow-unknown-ops},one-shot-bufferize{bufferize-function-boundaries},buffer-deallocation-pipeline'

// Unknown code follows each task, and is not what waits for it. So neither function may write what
// the task reads, and a copy that the callee makes for it must outlast the call.
!t = tensor<2xi32>
func.func private @joins_group(%t: !t, %out: memref<i32>, %group: !async.group) -> i32 {
  %c0 = arith.constant 0 : index
  %token = "async.execute"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    %seen = tensor.extract %t[%c0] : !t
    memref.store %seen, %out[] : memref<i32>
    "async.yield"() : () -> ()
  }) : () -> !async.token
  %place = "async.add_to_group"(%token, %group) : (!async.token, !async.group) -> index
  %new = arith.constant 7 : i32
  %next = tensor.insert %new into %t[%c0] : !t
  %element = tensor.extract %next[%c0] : !t
  return %element : i32
}

func.func private @may_wait(%m: memref<2xi32>, %out: memref<i32>, %waits: i1) {
  %c0 = arith.constant 0 : index
  %t = bufferization.to_tensor %m : memref<2xi32> to !t
  "omp.task"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    %seen = tensor.extract %t[%c0] : !t
    memref.store %seen, %out[] : memref<i32>
    "omp.terminator"() : () -> ()
  }) : () -> ()
  scf.if %waits {
    "omp.taskwait"() : () -> ()
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %false = arith.constant false
  %old = arith.constant 3 : i32
  %new = arith.constant 8 : i32
  %out = memref.alloca() : memref<i32>

  %t = tensor.from_elements %old, %old : !t
  %group = "async.create_group"(%c1) : (index) -> !async.group
  %element = call @joins_group(%t, %out, %group) : (!t, memref<i32>, !async.group) -> i32
  %next = tensor.insert %new into %t[%c0] : !t
  "async.await_all"(%group) : (!async.group) -> ()
  %first = memref.load %out[] : memref<i32>
  // CHECK: 3
  vector.print %first : i32

  %m = memref.alloca() : memref<2xi32>
  linalg.fill ins(%new : i32) outs(%m : memref<2xi32>)
  call @may_wait(%m, %out, %false) : (memref<2xi32>, memref<i32>, i1) -> ()
  memref.store %old, %m[%c0] : memref<2xi32>
  "omp.taskwait"() : () -> ()
  %second = memref.load %out[] : memref<i32>
  // CHECK-NEXT: 8
  vector.print %second : i32
  return
}
