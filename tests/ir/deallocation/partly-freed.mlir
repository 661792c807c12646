// Input that frees some of its buffers.
// RUN: bufd-opt %s --buffer-deallocation-pipeline -o %t && FileCheck %s --implicit-check-not=memref.dealloc <%t
// RUN: bufd-opt %t --buffer-deallocation-pipeline | diff %t -
!m = memref<4xi32>

func.func private @consume(%m: !m) {
  // CHECK: memref.dealloc %arg0
  memref.dealloc %m : !m
  return
}

// CHECK-LABEL: func @some
// CHECK: %[[FREED:.*]] = memref.alloc
// CHECK: %[[GIVEN:.*]] = memref.alloc
// CHECK: %[[FORGOTTEN:.*]] = memref.alloc
// CHECK: memref.copy %[[FORGOTTEN]]
// CHECK-NEXT: memref.dealloc %[[FORGOTTEN]]
// CHECK: memref.dealloc %[[FREED]]
// CHECK-NEXT: call @consume(%[[GIVEN]])
func.func @some() {
  %freed = memref.alloc() : !m
  %given = memref.alloc() : !m
  %forgotten = memref.alloc() : !m
  memref.copy %forgotten, %freed : !m to !m
  memref.copy %freed, %given : !m to !m
  memref.dealloc %freed : !m
  call @consume(%given) : (!m) -> ()
  return
}

// The caller frees the result whoever had the duty, so no flag is threaded.
// CHECK-LABEL: func @returned_either_way
// CHECK: scf.if %arg0 -> (memref<4xi32>) {
// CHECK: memref.dealloc
func.func @returned_either_way(%c: i1, %d: i1) -> (!m, !m) {
  %old = memref.alloc() : !m
  %kept = scf.if %c -> !m {
    scf.yield %old : !m
  } else {
    memref.dealloc %old : !m
    %new = memref.alloc() : !m
    scf.yield %new : !m
  }
  %same = arith.select %d, %kept, %kept : !m
  return %kept, %same : !m, !m
}
