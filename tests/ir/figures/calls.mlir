// A peak includes what callees hold, return and leave.
// RUN: bufd-opt %s --stats-details --stats-json=%t -o /dev/null --max-peak-bytes=3000
// RUN: jq -r '.functions[] | "\(.name) \(.peak_bytes) \(.lower_bound_bytes) \(.allocations)"' %t | FileCheck %s --match-full-lines
// RUN: jq -c '.functions[] | select(.name == "keeps_leftovers") | .details.calls[] | [.callee, .peak_bytes, .left_bytes, .bytes_in_peak]' %t | FileCheck %s --check-prefix=CALLS
// RUN: not bufd-opt %s --max-peak-bytes=2999 2>&1 | FileCheck %s --check-prefix=OVER

func.func private @use(memref<?xi8> {bufd.no_capture})
func.func private @make_outside() -> memref<70xi8>

// CHECK: holds 1000 1000 1
func.func private @holds() {
  %a = memref.alloc() : memref<1000xi8>
  memref.dealloc %a : memref<1000xi8>
  return
}

// CHECK-NEXT: holds_during_call 1100 1100 1
func.func @holds_during_call(%x: i8) -> i8 {
  %a = memref.alloc() : memref<100xi8>
  affine.store %x, %a[0] : memref<100xi8>
  call @holds() : () -> ()
  call @holds() : () -> ()
  %y = affine.load %a[0] : memref<100xi8>
  memref.dealloc %a : memref<100xi8>
  return %y : i8
}

// The size is that of the allocation, whatever the type of the result shows of it.
// CHECK-NEXT: returns_part 200 200 1
func.func private @returns_part() -> (memref<?xi8>, memref<200xi8>) {
  %a = memref.alloc() : memref<200xi8>
  %part = memref.subview %a[0] [2] [1] : memref<200xi8> to memref<2xi8>
  %any = memref.cast %part : memref<2xi8> to memref<?xi8>
  return %any, %a : memref<?xi8>, memref<200xi8>
}

// CHECK-NEXT: holds_results 1200 1200 0
func.func @holds_results(%n: index) {
  %c1 = arith.constant 1 : index
  scf.for %i = %c1 to %n step %c1 {
    %r:2 = func.call @returns_part() : () -> (memref<?xi8>, memref<200xi8>)
    func.call @holds() : () -> ()
    func.call @use(%r#0) : (memref<?xi8>) -> ()
    memref.dealloc %r#1 : memref<200xi8>
  }
  return
}

// CHECK-NEXT: leaves 1000 1000 1
func.func private @leaves() {
  %a = memref.alloc() : memref<1000xi8>
  return
}

// CHECK-NEXT: keeps_leftovers 3000 1000 0
// CALLS-COUNT-2: ["leaves",1000,1000,1000]
// CALLS-NEXT: ["holds",1000,0,1000]
// OVER: error: @keeps_leftovers holds 3000 bytes at its peak, over the budget of 2999
// OVER-COUNT-2: part of it is what this call leaves, of 1000 bytes
// OVER: part of it is what this call holds, of 1000 bytes
func.func @keeps_leftovers() {
  call @leaves() : () -> ()
  call @leaves() : () -> ()
  call @holds() : () -> ()
  return
}

// CHECK-NEXT: frees 0 0 0
func.func private @frees(%a: memref<300xi8>) {
  memref.dealloc %a : memref<300xi8>
  return
}

// CHECK-NEXT: may_free 0 0 0
func.func private @may_free(%a: memref<300xi8>, %c: i1) {
  scf.if %c {
    memref.dealloc %a : memref<300xi8>
  }
  return
}

// CHECK-NEXT: callees_free 1300 1000 2
func.func @callees_free(%c: i1) {
  %a = memref.alloc() : memref<300xi8>
  call @frees(%a) : (memref<300xi8>) -> ()
  %b = memref.alloc() : memref<300xi8>
  call @may_free(%b, %c) : (memref<300xi8>, i1) -> ()
  call @holds() : () -> ()
  return
}

// CHECK-NEXT: result_of_declaration 70 70 0
func.func @result_of_declaration() {
  %a = call @make_outside() : () -> memref<70xi8>
  memref.dealloc %a : memref<70xi8>
  return
}

// It comes before the function that takes the address, and @leaves is not among the choices.
// CHECK-NEXT: indirect 1010 1000 0
func.func private @indirect(%f: () -> ()) {
  %a = memref.alloca() : memref<10xi8>
  call_indirect %f() : () -> ()
  return
}

// CHECK-NEXT: takes_address 1010 1000 0
func.func @takes_address() {
  %f = constant @holds : () -> ()
  call @indirect(%f) : (() -> ()) -> ()
  return
}

// Nothing is held across the calls of the cycle, so its depth does not matter.
// CHECK-NEXT: ping 1000 1000 1
func.func @ping(%c: i1) {
  %a = memref.alloc() : memref<40xi8>
  memref.dealloc %a : memref<40xi8>
  call @pong(%c) : (i1) -> ()
  return
}

// CHECK-NEXT: pong 1000 1000 0
func.func private @pong(%c: i1) {
  scf.if %c {
    func.call @ping(%c) : (i1) -> ()
  }
  call @holds() : () -> ()
  return
}
