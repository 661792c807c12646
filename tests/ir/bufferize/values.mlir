// Programs that print the wrong numbers if a buffer is shared when it must not be.
// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries" | tests/execute | FileCheck %s --match-full-lines
// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops" | tests/execute | FileCheck %s --match-full-lines
// RUN: bufd-opt %s --one-shot-bufferize=dialect-filter=linalg --one-shot-bufferize=dialect-filter=tensor --one-shot-bufferize=bufferize-function-boundaries | tests/execute | FileCheck %s --match-full-lines
// RUN: bufd-opt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map" | tests/execute | FileCheck %s --match-full-lines
!t = tensor<4xi32>
!h = tensor<2xi32>
#id = affine_map<(i) -> (i)>

func.func private @show(%t: !t) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0], %pad : !t, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}
func.func private @count() -> !t {
  %t = tensor.generate {
  ^bb0(%i: index):
    %v = arith.index_cast %i : index to i32
    tensor.yield %v : i32
  } : !t
  return %t : !t
}
func.func private @double(%t: !t) -> !t {
  %r = linalg.add ins(%t, %t : !t, !t) outs(%t : !t) -> !t
  return %r : !t
}

// CHECK:      ( 0, 2, 4, 6 )
// CHECK-NEXT: ( 0, 1, 2, 3 )
func.func @argument_outlives_the_call() {
  %t = call @count() : () -> !t
  %r = call @double(%t) : (!t) -> !t
  call @show(%r) : (!t) -> ()
  call @show(%t) : (!t) -> ()
  return
}

// CHECK-NEXT: ( 3, 2, 1, 0 )
func.func @reversal_onto_itself() {
  %t = call @count() : () -> !t
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (3 - i)>, #id], iterator_types = ["parallel"]}
      ins(%t : !t) outs(%t : !t) {
  ^bb0(%a: i32, %o: i32):
    linalg.yield %a : i32
  } -> !t
  call @show(%r) : (!t) -> ()
  return
}

// CHECK-NEXT: ( 0, 0, 1, 2 )
func.func @slices_overlap() {
  %t = call @count() : () -> !t
  %s = tensor.extract_slice %t[0] [3] [1] : !t to tensor<3xi32>
  %r = tensor.insert_slice %s into %t[1] [3] [1] : tensor<3xi32> into !t
  call @show(%r) : (!t) -> ()
  return
}

// The output's map skips elements, which must survive the copy.
// CHECK-NEXT: ( 9, 1, 9, 3 )
// CHECK-NEXT: ( 0, 1, 2, 3 )
func.func @output_is_written_in_part() {
  %t = call @count() : () -> !t
  %nines = arith.constant dense<9> : !h
  %r = linalg.generic {indexing_maps = [#id, affine_map<(i) -> (i * 2)>], iterator_types = ["parallel"]}
      ins(%nines : !h) outs(%t : !t) {
  ^bb0(%a: i32, %o: i32):
    linalg.yield %a : i32
  } -> !t
  call @show(%r) : (!t) -> ()
  call @show(%t) : (!t) -> ()
  return
}

// CHECK-NEXT: ( 0, 2, 4, 6 )
// CHECK-NEXT: ( 0, 2, 4, 6 )
func.func @loop_writes_what_it_captured() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %t = call @count() : () -> !t
  scf.for %i = %c0 to %c2 step %c1 {
    %r = func.call @double(%t) : (!t) -> !t
    func.call @show(%r) : (!t) -> ()
  }
  return
}

// CHECK-NEXT: ( 0, 3, 6, 9 )
// CHECK-NEXT: ( 0, 5, 10, 15 )
func.func @loop_swaps_its_tensors() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %t = call @count() : () -> !t
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %t, %b = %t) -> (!t, !t) {
    %sum = linalg.add ins(%a, %b : !t, !t) outs(%a : !t) -> !t
    scf.yield %b, %sum : !t, !t
  }
  call @show(%r#0) : (!t) -> ()
  call @show(%r#1) : (!t) -> ()
  return
}

// CHECK-NEXT: ( 0, 1, 2, 3 )
// CHECK-NEXT: ( 0, 2, 4, 6 )
// CHECK-NEXT: ( 0, 4, 8, 12 )
func.func @while_needs_old_and_new() {
  %c1 = arith.constant 1 : index
  %three = arith.constant 3 : i32
  %t = call @count() : () -> !t
  %r = scf.while (%a = %t) : (!t) -> !t {
    %v = tensor.extract %a[%c1] : !t
    %more = arith.cmpi slt, %v, %three : i32
    scf.condition(%more) %a : !t
  } do {
  ^bb0(%a: !t):
    %next = func.call @double(%a) : (!t) -> !t
    func.call @show(%a) : (!t) -> ()
    scf.yield %next : !t
  }
  call @show(%r) : (!t) -> ()
  return
}

// CHECK-NEXT: ( 0, 2, 4, 6 )
// CHECK-NEXT: ( 0, 2, 4, 6 )
func.func @branch_loop_writes_an_outer_tensor() {
  %yes = arith.constant true
  %no = arith.constant false
  %t = call @count() : () -> !t
  cf.br ^again(%yes : i1)
^again(%more: i1):
  %r = call @double(%t) : (!t) -> !t
  call @show(%r) : (!t) -> ()
  cf.cond_br %more, ^again(%no : i1), ^done
^done:
  return
}

// Every iteration reads all of the old tensor.
// CHECK-NEXT: ( 3, 2, 1, 0 )
func.func @parallel_loop_reads_its_destination() {
  %c3 = arith.constant 3 : index
  %t = call @count() : () -> !t
  %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> !t {
    %j = arith.subi %c3, %i : index
    %s = tensor.extract_slice %t[%j] [1] [1] : !t to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi32> into !t
    }
  }
  call @show(%r) : (!t) -> ()
  return
}

// Only the slice that is inserted may reach the result.
// CHECK-NEXT: ( 0, 2, 2, 3 )
func.func @parallel_loop_writes_more_than_it_inserts() {
  %t = call @count() : () -> !t
  %r = scf.forall (%i) in (2) shared_outs(%o = %t) -> !t {
    %all = func.call @double(%o) : (!t) -> !t
    %s = tensor.extract_slice %all[%i] [1] [1] : !t to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi32> into !t
    }
  }
  call @show(%r) : (!t) -> ()
  return
}

func.func private @constant() -> !t {
  %t = arith.constant dense<[5, 6, 7, 8]> : !t
  return %t : !t
}
// CHECK-NEXT: ( 10, 12, 14, 16 )
// CHECK-NEXT: ( 5, 6, 7, 8 )
func.func @result_is_a_constant() {
  %t = call @constant() : () -> !t
  %r = call @double(%t) : (!t) -> !t
  call @show(%r) : (!t) -> ()
  %again = call @constant() : () -> !t
  call @show(%again) : (!t) -> ()
  return
}

func.func private @twice(%t: !t) -> (!t, !t) {
  return %t, %t : !t, !t
}
// CHECK-NEXT: ( 0, 2, 4, 6 )
// CHECK-NEXT: ( 0, 1, 2, 3 )
func.func @results_share_a_buffer() {
  %t = call @count() : () -> !t
  %both:2 = call @twice(%t) : (!t) -> (!t, !t)
  %r = call @double(%both#1) : (!t) -> !t
  call @show(%r) : (!t) -> ()
  call @show(%both#0) : (!t) -> ()
  return
}

func.func private @power(%t: !t, %n: index) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %done = arith.cmpi eq, %n, %c0 : index
  cf.cond_br %done, ^stop, ^go
^stop:
  return %t : !t
^go:
  %m = arith.subi %n, %c1 : index
  %inner = call @power(%t, %m) : (!t, index) -> !t
  %r = linalg.add ins(%inner, %t : !t, !t) outs(%inner : !t) -> !t
  return %r : !t
}
// CHECK-NEXT: ( 0, 4, 8, 12 )
func.func @recursion_returns_its_argument() {
  %c3 = arith.constant 3 : index
  %t = call @count() : () -> !t
  %r = call @power(%t, %c3) : (!t, index) -> !t
  call @show(%r) : (!t) -> ()
  return
}

ml_program.global private mutable @state(dense<1> : !t) : !t
func.func private @get() -> !t {
  %t = ml_program.global_load @state : !t
  return %t : !t
}
func.func private @step() {
  %t = ml_program.global_load @state : !t
  %r = call @double(%t) : (!t) -> !t
  ml_program.global_store @state = %r : !t
  return
}
// CHECK-NEXT: ( 1, 1, 1, 1 )
// CHECK-NEXT: ( 2, 2, 2, 2 )
// CHECK-NEXT: ( 4, 4, 4, 4 )
func.func @callee_stores_to_a_global() {
  %first = ml_program.global_load @state : !t
  call @step() : () -> ()
  %second = call @get() : () -> !t
  call @step() : () -> ()
  %third = call @get() : () -> !t
  call @show(%first) : (!t) -> ()
  call @show(%second) : (!t) -> ()
  call @show(%third) : (!t) -> ()
  return
}

// CHECK-NEXT: 1
// CHECK-NEXT: ( 0, 2, 4, 6 )
func.func @buffer_is_read_after_an_update() {
  %c1 = arith.constant 1 : index
  %t = call @count() : () -> !t
  %m = bufferization.to_buffer %t read_only : !t to memref<4xi32>
  %r = call @double(%t) : (!t) -> !t
  %v = memref.load %m[%c1] : memref<4xi32>
  vector.print %v : i32
  call @show(%r) : (!t) -> ()
  return
}

func.func private @double_any(%t: tensor<*xi32>) {
  %ranked = tensor.cast %t : tensor<*xi32> to !t
  %r = call @double(%ranked) : (!t) -> !t
  call @show(%r) : (!t) -> ()
  return
}
// CHECK-NEXT: ( 0, 2, 4, 6 )
// CHECK-NEXT: ( 0, 2, 4, 6 )
func.func @unranked_tensor_is_copied() {
  %t = call @count() : () -> !t
  %any = tensor.cast %t : !t to tensor<*xi32>
  call @double_any(%any) : (tensor<*xi32>) -> ()
  call @double_any(%any) : (tensor<*xi32>) -> ()
  return
}

// CHECK-NEXT: ( 0, 1, 2, 13 )
// CHECK-NEXT: ( 1, 3, 7, 7 )
func.func @pad_and_concat() {
  %c2 = arith.constant 2 : index
  %ten = arith.constant 10 : i32
  %seven = arith.constant 7 : i32
  %t = call @count() : () -> !t
  %middle = tensor.extract_slice %t[1] [%c2] [1] : !t to tensor<?xi32>
  %padded = tensor.pad %middle low[1] high[1] {
  ^bb0(%i: index):
    %e = tensor.extract %t[%i] : !t
    %last = arith.cmpi ugt, %i, %c2 : index
    %more = arith.addi %e, %ten : i32
    %v = arith.select %last, %more, %e : i32
    tensor.yield %v : i32
  } : tensor<?xi32> to !t
  call @show(%padded) : (!t) -> ()
  %odd = tensor.extract_slice %t[1] [%c2] [2] : !t to tensor<?xi32>
  %sevens = tensor.splat %seven : !h
  %joined = tensor.concat dim(0) %odd, %sevens : (tensor<?xi32>, !h) -> !t
  call @show(%joined) : (!t) -> ()
  return
}

func.func @main() {
  call @argument_outlives_the_call() : () -> ()
  call @reversal_onto_itself() : () -> ()
  call @slices_overlap() : () -> ()
  call @output_is_written_in_part() : () -> ()
  call @loop_writes_what_it_captured() : () -> ()
  call @loop_swaps_its_tensors() : () -> ()
  call @while_needs_old_and_new() : () -> ()
  call @branch_loop_writes_an_outer_tensor() : () -> ()
  call @parallel_loop_reads_its_destination() : () -> ()
  call @parallel_loop_writes_more_than_it_inserts() : () -> ()
  call @result_is_a_constant() : () -> ()
  call @results_share_a_buffer() : () -> ()
  call @recursion_returns_its_argument() : () -> ()
  call @callee_stores_to_a_global() : () -> ()
  call @buffer_is_read_after_an_update() : () -> ()
  call @unranked_tensor_is_copied() : () -> ()
  call @pad_and_concat() : () -> ()
  return
}
