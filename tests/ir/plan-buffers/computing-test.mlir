// An scf.while that computes its next value before the test changes the roles of two buffers.
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline --plan-buffers >%t.copy
// RUN: bufd-opt %s --one-shot-bufferize='bufferize-function-boundaries allow-return-allocs-from-loops' >%t.in
// RUN: bufd-opt %t.in --buffer-deallocation-pipeline --plan-buffers >%t.late
// RUN: bufd-opt %t.in --plan-buffers --buffer-deallocation-pipeline >%t.early
// RUN: for form in late early; do FileCheck %s --check-prefixes=ALL,NEW <%t.$form || exit 1; done
// RUN: FileCheck %s <%t.copy --check-prefix=ALL
// RUN: for form in copy late early; do tests/execute <%t.$form | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines || exit 1; done
// RUN: differential --file %s

// VALUES: 3 3 2 2 5 5 4 4

!t = tensor<2xindex>

// ALL-LABEL: func.func private @own(
// ALL: scf.while
// ALL-NOT: {{memref.alloc|memref.copy}}
// ALL: scf.yield
func.func private @own(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %init = tensor.from_elements %c0, %c2 : !t
  %count, %r = scf.while (%i = %c0, %old = %init) : (index, !t) -> (index, !t) {
    %new = tensor.generate {
    ^bb0(%k: index):
      %from = arith.subi %c1, %k : index
      %x = tensor.extract %old[%from] : !t
      %y = arith.addi %x, %c1 : index
      tensor.yield %y : index
    } : !t
    %more = arith.cmpi slt, %i, %n : index
    scf.condition(%more) %i, %new : index, !t
  } do {
  ^bb0(%i: index, %seen: !t):
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %seen : index, !t
  }
  %x = tensor.extract %r[%c0] : !t
  vector.print %x : index
  return
}

// The first value is not the function's to free.
// NEW-LABEL: func.func private @given(
// NEW: scf.while
// NEW-NOT: {{memref.alloc|memref.copy}}
// NEW: scf.yield %{{.*}} : index
func.func private @given(%n: index, %init: !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count, %r = scf.while (%i = %c0, %old = %init) : (index, !t) -> (index, !t) {
    %new = tensor.generate {
    ^bb0(%k: index):
      %from = arith.subi %c1, %k : index
      %x = tensor.extract %old[%from] : !t
      %y = arith.addi %x, %c1 : index
      tensor.yield %y : index
    } : !t
    %more = arith.cmpi slt, %i, %n : index
    scf.condition(%more) %i, %new : index, !t
  } do {
  ^bb0(%i: index, %seen: !t):
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %seen : index, !t
  }
  %x = tensor.extract %r[%c0] : !t
  vector.print %x : index
  return
}

func.func @main() {
  %init = arith.constant dense<[0, 2]> : !t
  affine.for %n = 0 to 4 {
    func.call @own(%n) : (index) -> ()
    func.call @given(%n, %init) : (index, !t) -> ()
  }
  return
}
