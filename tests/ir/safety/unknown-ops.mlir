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
