// RUN: bufd-opt %s --allow-unregistered-dialect --buffer-deallocation-pipeline=private-function-dynamic-ownership | FileCheck %s

!m = memref<4xi32>

// An unknown op calls it, so it gains no flag.
// CHECK-LABEL: func private @made() -> memref<4xi32>
func.func private @made() -> !m {
  %a = memref.alloc() : !m
  return %a : !m
}
func.func @caller() {
  %r = "other.call"() {callees = [@made]} : () -> !m
  return
}

// The op is known to wait for its threads, so each iteration frees its own buffer.
// CHECK-LABEL: @joined
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.alloc
// CHECK: memref.dealloc
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @joined(%n: index) {
  scf.for %i = %n to %n step %n {
    %a = memref.alloc() : !m
    "omp.parallel"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0>}> ({
      %x = memref.load %a[%i] : !m
      "omp.terminator"() : () -> ()
    }) : () -> ()
  }
  return
}

// CHECK-LABEL: @empty_block
// CHECK: "other.region"
// CHECK: memref.dealloc
func.func @empty_block() {
  %a = memref.alloc() : !m
  "other.region"(%a) ({
  ^bb0(%inner: !m):
  }) : (!m) -> ()
  return
}

// The task is over only when the threads have joined.
// CHECK-LABEL: @task_ends_at_the_barrier
// CHECK: "omp.task"
// CHECK-NOT: memref.dealloc
// CHECK-COUNT-3: "omp.terminator"
// CHECK: memref.dealloc
func.func @task_ends_at_the_barrier(%i: index) {
  "omp.parallel"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0>}> ({
    "omp.single"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0>}> ({
      %a = memref.alloc() : !m
      "omp.task"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
        %x = memref.load %a[%i] : !m
        "omp.terminator"() : () -> ()
      }) : () -> ()
      "omp.terminator"() : () -> ()
    }) : () -> ()
    "omp.terminator"() : () -> ()
  }) : () -> ()
  return
}

// CHECK-LABEL: @caller_waits
// CHECK: memref.dma_start
// CHECK-NEXT: return
func.func @caller_waits(%i: index, %to: memref<4xi32, 1>, %tag: memref<1xi32>) {
  %a = memref.alloc() : !m
  memref.dma_start %a[%i], %to[%i], %i, %tag[%i] : !m, memref<4xi32, 1>, memref<1xi32>
  return
}

// The result may be the buffer that was pushed.
// CHECK-LABEL: @given_back_later
// CHECK: memref.copy
// CHECK-NEXT: memref.dealloc
func.func @given_back_later() -> !m {
  %a = memref.alloc() : !m
  "other.push"(%a) : (!m) -> ()
  %r = "other.pop"() : () -> !m
  return %r : !m
}
