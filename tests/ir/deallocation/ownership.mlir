// RUN: bufd-opt %s --allow-unregistered-dialect --buffer-deallocation-pipeline -o %t
// RUN: mlir-opt --allow-unregistered-dialect %t | FileCheck %s --implicit-check-not=memref.dealloc --implicit-check-not=memref.copy --implicit-check-not=arith.cmpi
// RUN: bufd-opt %t --allow-unregistered-dialect --buffer-deallocation-pipeline | cmp - %t
!m = memref<4xf32>
func.func private @use(!m)
func.func private @two() -> (!m, !m)

// CHECK-LABEL: func @after_the_last_use
// CHECK:      %[[A:.*]] = memref.alloc
// CHECK:      memref.load
// CHECK-NEXT: memref.dealloc %[[A]]
// CHECK-NEXT: %[[B:.*]] = memref.alloc
// CHECK-NEXT: memref.dealloc %[[B]]
func.func @after_the_last_use(%i: index) -> f32 {
  %a = memref.alloc() : !m
  %view = memref.cast %a : !m to memref<?xf32>
  %v = memref.load %view[%i] : memref<?xf32>
  %b = memref.alloc() : !m
  return %v : f32
}

// Both arms own what they yield, so no flag is needed.
// CHECK-LABEL: func @replaced_in_one_arm
// CHECK:      %[[A:.*]] = memref.alloc
// CHECK-NEXT: %[[R:.*]] = scf.if %arg0 -> (memref<4xf32>) {
// CHECK-NEXT:   call @use
// CHECK-NEXT:   memref.dealloc %[[A]]
// CHECK:      return %[[R]]
func.func @replaced_in_one_arm(%c: i1) -> !m {
  %a = memref.alloc() : !m
  %r = scf.if %c -> !m {
    func.call @use(%a) : (!m) -> ()
    %b = memref.alloc() : !m
    scf.yield %b : !m
  } else {
    scf.yield %a : !m
  }
  return %r : !m
}

// CHECK-LABEL: func @loop_starts_from_an_argument
// CHECK:      %[[R:.*]]:2 = scf.for {{.*}} iter_args(%[[OLD:.*]] = %arg0, %[[OWNED:.*]] = %false)
// CHECK:        scf.if %[[OWNED]] {
// CHECK-NEXT:     memref.dealloc %[[OLD]]
// CHECK:      scf.if %[[R]]#1 -> (memref<4xf32>) {
// CHECK:        memref.copy %[[R]]#0
func.func @loop_starts_from_an_argument(%m: !m, %n: index) -> !m {
  %r = scf.for %i = %n to %n step %n iter_args(%old = %m) -> !m {
    %new = memref.alloc() : !m
    func.call @use(%old) : (!m) -> ()
    scf.yield %new : !m
  }
  return %r : !m
}

// CHECK-LABEL: func @swapped_buffers_stay_apart
// CHECK:      %[[R:.*]]:2 = scf.for
// CHECK:      memref.dealloc %[[R]]#1
// CHECK-NEXT: return %[[R]]#0
func.func @swapped_buffers_stay_apart(%n: index) -> !m {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %r:2 = scf.for %i = %n to %n step %n iter_args(%x = %a, %y = %b) -> (!m, !m) {
    scf.yield %y, %x : !m, !m
  }
  return %r#0 : !m
}

// CHECK-LABEL: func @branch_loop
// CHECK:      %[[KEPT:.*]] = memref.alloc
// CHECK:      ^bb1(%[[OLD:.*]]: memref<4xf32>):
// CHECK:      ^bb2:
// CHECK-NEXT:   memref.dealloc %[[OLD]]
// CHECK:      ^bb3:
// CHECK-NEXT:   memref.dealloc %[[KEPT]]
// CHECK-NEXT:   return %[[OLD]]
func.func @branch_loop(%c: i1) -> !m {
  %kept = memref.alloc() : !m
  %first = memref.alloc() : !m
  cf.br ^head(%first : !m)
^head(%old: !m):
  cf.cond_br %c, ^body, ^done
^body:
  call @use(%kept) : (!m) -> ()
  %new = memref.alloc() : !m
  cf.br ^head(%new : !m)
^done:
  return %old : !m
}

// CHECK-LABEL: func @results_of_an_unknown_callee
// CHECK: arith.cmpi
// CHECK-COUNT-2: memref.dealloc
func.func @results_of_an_unknown_callee() {
  %r:2 = call @two() : () -> (!m, !m)
  return
}

func.func private @twice() -> (!m, !m) {
  %a = memref.alloc() : !m
  return %a, %a : !m, !m
}
// CHECK-LABEL: func @results_of_a_known_callee
// CHECK:      call @use(%0#1)
// CHECK-NEXT: memref.dealloc %0#0
func.func @results_of_a_known_callee() {
  %r:2 = call @twice() : () -> (!m, !m)
  call @use(%r#1) : (!m) -> ()
  return
}

// CHECK-LABEL: func @view_of_an_argument
// CHECK:      %[[NEW:.*]] = memref.alloc() : memref<4xf32>
// CHECK-NEXT: %[[VIEW:.*]] = memref.reinterpret_cast %[[NEW]] to offset: [1], sizes: [2], strides: [2]
// CHECK-NEXT: memref.copy %subview, %[[VIEW]]
func.func @view_of_an_argument(%m: !m) -> memref<2xf32, strided<[2], offset: 1>> {
  %v = memref.subview %m[1] [2] [2] : !m to memref<2xf32, strided<[2], offset: 1>>
  return %v : memref<2xf32, strided<[2], offset: 1>>
}

// CHECK-LABEL: func private @consume
// CHECK: memref.dealloc %arg0
func.func private @consume(%m: !m) {
  memref.dealloc %m : !m
  return
}
// CHECK-LABEL: func @frees_some_itself
// CHECK:      call @use
// CHECK-NEXT: memref.dealloc %alloc_0
// CHECK-NEXT: memref.dealloc %alloc :
func.func @frees_some_itself(%c: i1) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %given = memref.alloc() : !m
  %kept = memref.alloc() {bufferization.manual_deallocation} : !m
  %s = arith.select %c, %a, %b : !m
  call @use(%s) : (!m) -> ()
  memref.dealloc %a : !m
  call @consume(%given) : (!m) -> ()
  return
}

// CHECK-LABEL: func @reached_by_other_means
// CHECK:      "other.use_address"
// CHECK-NEXT: memref.dealloc %alloc :
func.func @reached_by_other_means(%table: memref<!m>) {
  %a = memref.alloc() : !m
  %stored = memref.alloc() : !m
  memref.store %stored, %table[] : memref<!m>
  %p = memref.extract_aligned_pointer_as_index %a : !m -> index
  "other.use_address"(%p) : (index) -> ()
  return
}
