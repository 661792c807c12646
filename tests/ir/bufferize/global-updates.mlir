// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline >%t
// RUN: FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=memref.alloc <%t
// RUN: tests/execute <%t | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines
// RUN: differential --file %s

// VALUES: 1 2 3 3 3 4 5 5 6 7 7

ml_program.global private mutable @cache(dense<0> : tensor<4xi32>) : tensor<4xi32>
ml_program.global private mutable @other(dense<0> : tensor<4xi32>) : tensor<4xi32>

// CHECK-LABEL: func.func private @show(
func.func private @show(%t: tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %x = tensor.extract %t[%c0] : tensor<4xi32>
  vector.print %x : i32
  return
}

func.func private @peek() {
  %t = ml_program.global_load @cache : tensor<4xi32>
  call @show(%t) : (tensor<4xi32>) -> ()
  return
}

// The new contents are read before and after the store.
// CHECK-LABEL: func.func private @append(
func.func private @append(%x: i32) {
  %old = ml_program.global_load @cache : tensor<4xi32>
  %part = tensor.extract_slice %old[0] [2] [1] : tensor<4xi32> to tensor<2xi32>
  %row = linalg.fill ins(%x : i32) outs(%part : tensor<2xi32>) -> tensor<2xi32>
  %new = tensor.insert_slice %row into %old[0] [2] [1] : tensor<2xi32> into tensor<4xi32>
  call @show(%new) : (tensor<4xi32>) -> ()
  ml_program.global_store @cache = %new : tensor<4xi32>
  %c3 = arith.constant 3 : index
  %unused = tensor.extract %new[%c3] : tensor<4xi32>
  return
}

// CHECK-LABEL: func.func private @loop_in_branch(
func.func private @loop_in_branch(%p: i1, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %old = ml_program.global_load @cache : tensor<4xi32>
  scf.if %p {
    %new = scf.for %i = %c0 to %c4 step %c1 iter_args(%t = %old) -> tensor<4xi32> {
      %u = tensor.insert %x into %t[%i] : tensor<4xi32>
      scf.yield %u : tensor<4xi32>
    }
    ml_program.global_store @cache = %new : tensor<4xi32>
  }
  return
}

// CHECK-LABEL: func.func private @callee_looks(
// CHECK: memref.alloc
// CHECK: memref.copy
// CHECK: memref.copy
func.func private @callee_looks(%x: i32) {
  %c0 = arith.constant 0 : index
  %old = ml_program.global_load @cache : tensor<4xi32>
  %new = tensor.insert %x into %old[%c0] : tensor<4xi32>
  call @peek() : () -> ()
  ml_program.global_store @cache = %new : tensor<4xi32>
  return
}

// CHECK-LABEL: func.func private @stored_on_one_path(
// CHECK: memref.alloc
// CHECK: memref.copy
// CHECK: memref.copy
func.func private @stored_on_one_path(%p: i1, %x: i32) {
  %c0 = arith.constant 0 : index
  %old = ml_program.global_load @cache : tensor<4xi32>
  %new = tensor.insert %x into %old[%c0] : tensor<4xi32>
  scf.if %p {
    ml_program.global_store @cache = %new : tensor<4xi32>
  }
  return
}

// CHECK-LABEL: func.func private @stored_elsewhere(
// CHECK: memref.alloc
// CHECK: memref.copy
// CHECK: memref.copy
func.func private @stored_elsewhere(%x: i32) {
  %c0 = arith.constant 0 : index
  %old = ml_program.global_load @cache : tensor<4xi32>
  %new = tensor.insert %x into %old[%c0] : tensor<4xi32>
  ml_program.global_store @other = %new : tensor<4xi32>
  return
}

// CHECK-LABEL: func.func @main(
func.func @main() {
  %true = arith.constant true
  %false = arith.constant false
  %1 = arith.constant 1 : i32
  %2 = arith.constant 2 : i32
  %3 = arith.constant 3 : i32
  %4 = arith.constant 4 : i32
  %5 = arith.constant 5 : i32
  %6 = arith.constant 6 : i32
  %7 = arith.constant 7 : i32
  call @append(%1) : (i32) -> ()
  call @append(%2) : (i32) -> ()
  call @loop_in_branch(%true, %3) : (i1, i32) -> ()
  call @peek() : () -> ()
  call @loop_in_branch(%false, %4) : (i1, i32) -> ()
  call @peek() : () -> ()
  call @callee_looks(%4) : (i32) -> ()
  call @peek() : () -> ()
  call @stored_on_one_path(%true, %5) : (i1, i32) -> ()
  call @peek() : () -> ()
  call @stored_on_one_path(%false, %6) : (i1, i32) -> ()
  call @peek() : () -> ()
  call @append(%6) : (i32) -> ()
  call @append(%7) : (i32) -> ()
  call @stored_elsewhere(%1) : (i32) -> ()
  call @peek() : () -> ()
  return
}
