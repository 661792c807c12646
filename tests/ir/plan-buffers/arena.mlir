// RUN: bufd-opt %s --plan-buffers=arena -o %t
// RUN: FileCheck %s <%t
// RUN: diff <(grep -o "memref.alloc.*" %t) <(bufd-opt %t --plan-buffers=arena | grep -o "memref.alloc.*")
// RUN: mlir-opt %t -o /dev/null

!buffer = memref<16xf32>
func.func private @use(!buffer {bufd.no_capture})
func.func private @use_both(!buffer {bufd.no_capture}, !buffer {bufd.no_capture})

// CHECK-LABEL: @shares_dead_bytes
// CHECK-NEXT: %[[ARENA:.*]] = memref.alloc() {alignment = 16 : i64} : memref<128xi8>
// CHECK: memref.view %[[ARENA]][%c0]
// CHECK: memref.view %[[ARENA]][%c64]
// CHECK: memref.view %[[ARENA]][%c0_
// CHECK-NEXT: call @use_both
// CHECK-NEXT: memref.dealloc %[[ARENA]] :
// CHECK-NEXT: return
func.func @shares_dead_bytes() {
  %a = memref.alloc() : !buffer
  %b = memref.alloc() : !buffer
  %c = memref.alloc() : !buffer
  call @use_both(%a, %b) : (!buffer, !buffer) -> ()
  call @use_both(%b, %c) : (!buffer, !buffer) -> ()
  memref.dealloc %a : !buffer
  memref.dealloc %b : !buffer
  memref.dealloc %c : !buffer
  return
}

// %kept holds its contents from one iteration to the next, and the others need not.
// CHECK-LABEL: @loop
// CHECK-NEXT: memref.alloc() {{.*}}bufferization.manual_deallocation} : memref<128xi8>
// CHECK-NOT: memref.alloc
// CHECK: }
// CHECK-NEXT: memref.dealloc {{.*}}bufferization.manual_deallocation
func.func @loop(%n: index) {
  %kept = memref.alloc() : !buffer
  scf.for %i = %n to %n step %n {
    func.call @use(%kept) : (!buffer) -> ()
    %a = memref.alloc() : !buffer
    func.call @use(%a) : (!buffer) -> ()
    %b = memref.alloc() : !buffer
    func.call @use(%b) : (!buffer) -> ()
  }
  return
}

// The loop has two ways in.
// CHECK-LABEL: @branches
// CHECK: memref.alloc() {{.*}} : memref<128xi8>
// CHECK-NOT: memref.alloc
// CHECK: memref.dealloc
// CHECK-NEXT: return
// CHECK: memref.dealloc
// CHECK-NEXT: return
func.func @branches(%c: i1) {
  %kept = memref.alloc() : !buffer
  cf.cond_br %c, ^first, ^second
^first:
  call @use(%kept) : (!buffer) -> ()
  cf.cond_br %c, ^second, ^one_exit
^second:
  %a = memref.alloc() : !buffer
  call @use(%a) : (!buffer) -> ()
  cf.cond_br %c, ^first, ^other_exit
^one_exit:
  return
^other_exit:
  return
}

// CHECK-LABEL: @freed_through_result
// CHECK-NEXT: %[[ARENA:.*]] = memref.alloc() {{.*}} : memref<128xi8>
// CHECK-NOT: memref.{{(de)?}}alloc
// CHECK: memref.dealloc %[[ARENA]] :
// CHECK-NEXT: return
func.func @freed_through_result(%c: i1) {
  %r = scf.if %c -> !buffer {
    %a = memref.alloc() : !buffer
    scf.yield %a : !buffer
  } else {
    %b = memref.alloc() : !buffer
    scf.yield %b : !buffer
  }
  call @use(%r) : (!buffer) -> ()
  memref.dealloc %r : !buffer
  return
}

// CHECK-LABEL: @spaces_and_alignment
// CHECK-DAG: memref.alloc() {alignment = 256 : i64{{.*}} : memref<260xi8>
// CHECK-DAG: memref.alloc() {{.*}} : memref<4xi8, 1>
func.func private @use_small(memref<f32> {bufd.no_capture}, memref<f32> {bufd.no_capture}, memref<f32, 1> {bufd.no_capture})
func.func @spaces_and_alignment() {
  %a = memref.alloc() {alignment = 256} : memref<f32>
  %b = memref.alloc() {alignment = 256} : memref<f32>
  %c = memref.alloc() : memref<f32, 1>
  call @use_small(%a, %b, %c) : (memref<f32>, memref<f32>, memref<f32, 1>) -> ()
  return
}

func.func private @pass_through(%x: !buffer) -> !buffer {
  return %x : !buffer
}
func.func private @fresh(%x: !buffer) -> !buffer {
  %new = memref.alloc() : !buffer
  return %new : !buffer
}
func.func private @consume(%x: !buffer) {
  memref.dealloc %x : !buffer
  return
}

// CHECK-LABEL: @callee_returns_another
// CHECK: memref.view
func.func @callee_returns_another() -> !buffer {
  %a = memref.alloc() : !buffer
  %r = call @fresh(%a) : (!buffer) -> !buffer
  return %r : !buffer
}

// CHECK-LABEL: @left_alone
// CHECK-NOT: memref.view
func.func private @use_odd(memref<?xf32> {bufd.no_capture}, memref<4xf32, strided<[2]>> {bufd.no_capture}, memref<vector<[4]xf32>> {bufd.no_capture})
func.func private @use_huge(memref<4611686018427387904x8xf32, 2> {bufd.no_capture})
func.func @left_alone(%n: index, %c: i1, %x: !buffer, %cell: memref<!buffer>) -> !buffer {
  %dynamic = memref.alloc(%n) : memref<?xf32>
  %strided = memref.alloc() : memref<4xf32, strided<[2]>>
  %scalable = memref.alloc() : memref<vector<[4]xf32>>
  call @use_odd(%dynamic, %strided, %scalable)
      : (memref<?xf32>, memref<4xf32, strided<[2]>>, memref<vector<[4]xf32>>) -> ()
  %huge = memref.alloc() : memref<4611686018427387904x8xf32, 2>
  call @use_huge(%huge) : (memref<4611686018427387904x8xf32, 2>) -> ()
  %marked = memref.alloc() {user.pinned} : !buffer
  call @use(%marked) : (!buffer) -> ()
  %stored = memref.alloc() : !buffer
  memref.store %stored, %cell[] : memref<!buffer>
  %given = memref.alloc() : !buffer
  call @consume(%given) : (!buffer) -> ()
  %maybe = memref.alloc() : !buffer
  %either = arith.select %c, %maybe, %x : !buffer
  memref.dealloc %either : !buffer
  scf.forall (%i) in (4) {
    %private = memref.alloc() : !buffer
    func.call @use(%private) : (!buffer) -> ()
  }
  %last = scf.for %i = %n to %n step %n iter_args(%old = %x) -> !buffer {
    %carried = memref.alloc() : !buffer
    func.call @use_both(%old, %carried) : (!buffer, !buffer) -> ()
    scf.yield %carried : !buffer
  }
  %returned = memref.alloc() : !buffer
  %r = call @pass_through(%returned) : (!buffer) -> !buffer
  return %r : !buffer
}
