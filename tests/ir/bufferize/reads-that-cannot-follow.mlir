// A read that cannot follow a write costs no copy, nor does a cycle of calls that only reads.
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s --implicit-check-not=memref.alloc

// However many blocks lie in the arm that writes, and whichever arm comes first.
// RUN: for arms in '^b0, ^read' '^read, ^b0'; do { echo "func.func @f(%u: tensor<4xf32>, %x: f32, %i: index, %c: i1) -> f32 { cf.cond_br %c, $arms ^b0: %w = tensor.insert %x into %u[%i] : tensor<4xf32> cf.br ^b1"; for k in {1..300}; do echo "^b$k: cf.br ^b$((k + 1))"; done; echo '^b301: %a = tensor.extract %w[%i] : tensor<4xf32> return %a : f32 ^read: %b = tensor.extract %u[%i] : tensor<4xf32> return %b : f32 }'; } | bufd-opt --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s --check-prefix=LONG --implicit-check-not=memref.alloc || exit 1; done
// LONG: memref.store

!t = tensor<4xf32>

// CHECK-LABEL: @exit_first(
func.func @exit_first(%t: !t, %x: f32, %i: index, %c: i1) -> !t {
  cf.br ^test
^test:
  cf.cond_br %c, ^exit, ^body
^body:
  %old = tensor.extract %t[%i] : !t
  vector.print %old : f32
  cf.br ^test
^exit:
  %new = tensor.insert %x into %t[%i] : !t
  return %new : !t
}

// CHECK-LABEL: @exit_last(
func.func @exit_last(%t: !t, %x: f32, %i: index, %c: i1) -> !t {
  cf.br ^test
^test:
  cf.cond_br %c, ^body, ^exit
^body:
  %old = tensor.extract %t[%i] : !t
  vector.print %old : f32
  cf.br ^test
^exit:
  %new = tensor.insert %x into %t[%i] : !t
  return %new : !t
}

// CHECK-LABEL: @write_comes_round(
// CHECK: memref.alloc
func.func @write_comes_round(%t: !t, %x: f32, %i: index, %c: i1) -> !t {
  cf.br ^body
^body:
  %new = tensor.insert %x into %t[%i] : !t
  cf.cond_br %c, ^body, ^exit
^exit:
  return %new : !t
}

// Each round over the cycle finds one more argument that is read.
// CHECK-LABEL: @rotate(
func.func private @rotate(%t0: !t, %t1: !t, %t2: !t, %t3: !t, %t4: !t, %t5: !t, %t6: !t, %t7: !t, %t8: !t, %t9: !t, %i: index, %c: i1) {
  %e = tensor.extract %t0[%i] : !t
  vector.print %e : f32
  scf.if %c {
    func.call @rotate(%t1, %t2, %t3, %t4, %t5, %t6, %t7, %t8, %t9, %t0, %i, %c) : (!t, !t, !t, !t, !t, !t, !t, !t, !t, !t, index, i1) -> ()
  }
  return
}

// CHECK-LABEL: @reads_after_rotate(
func.func @reads_after_rotate(%t: !t, %i: index, %c: i1) -> !t {
  call @rotate(%t, %t, %t, %t, %t, %t, %t, %t, %t, %t, %i, %c) : (!t, !t, !t, !t, !t, !t, !t, !t, !t, !t, index, i1) -> ()
  return %t : !t
}
