// A tensor keeps its value when its buffer is written through an address from another tensor.
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries --mlir-print-op-generic | differential --file /dev/stdin --values | FileCheck %s
// RUN: bufd-opt %s --one-shot-bufferize='bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map' --mlir-print-op-generic | differential --file /dev/stdin --values | FileCheck %s
// RUN: bufd-opt %s --one-shot-bufferize --mlir-print-op-generic | differential --file /dev/stdin --values | FileCheck %s
// CHECK-COUNT-6: {{^}}1{{$}}

!buffer = memref<i32>
!slots = memref<1xindex>
!table = tensor<1xindex>

func.func private @clear(%address: index) {
  %zero = arith.constant 0 : i32
  %bits = arith.index_cast %address : index to i64
  %pointer = "llvm.inttoptr"(%bits) : (i64) -> !llvm.ptr
  "llvm.store"(%zero, %pointer) : (i32, !llvm.ptr) -> ()
  return
}

func.func private @copied() {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : !buffer
  %one = arith.constant 1 : i32
  memref.store %one, %m[] : !buffer
  %address = memref.extract_aligned_pointer_as_index %m : !buffer -> index
  %table = tensor.from_elements %address : !table
  %empty = tensor.empty() : !table
  %other = linalg.copy ins(%table : !table) outs(%empty : !table) -> !table
  %t = bufferization.to_tensor %m : !buffer to tensor<i32>
  %back = tensor.extract %other[%c0] : !table
  call @clear(%back) : (index) -> ()
  %x = tensor.extract %t[] : tensor<i32>
  vector.print %x : i32
  return
}

func.func private @inserted_in_parallel() {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : !buffer
  %one = arith.constant 1 : i32
  memref.store %one, %m[] : !buffer
  %address = memref.extract_aligned_pointer_as_index %m : !buffer -> index
  %table = tensor.from_elements %address : !table
  %empty = tensor.empty() : !table
  %other = scf.forall (%i) in (1) shared_outs(%out = %empty) -> !table {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %table into %out[%i] [1] [1] : !table into !table
    }
  }
  %t = bufferization.to_tensor %m : !buffer to tensor<i32>
  %back = tensor.extract %other[%c0] : !table
  call @clear(%back) : (index) -> ()
  %x = tensor.extract %t[] : tensor<i32>
  vector.print %x : i32
  return
}

memref.global "private" @slots : !slots = uninitialized

func.func private @clear_slot() {
  %c0 = arith.constant 0 : index
  %other = memref.get_global @slots : !slots
  %back = memref.load %other[%c0] : !slots
  call @clear(%back) : (index) -> ()
  return
}

func.func private @through_a_global_buffer() {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : !buffer
  %one = arith.constant 1 : i32
  memref.store %one, %m[] : !buffer
  %address = memref.extract_aligned_pointer_as_index %m : !buffer -> index
  %table = tensor.from_elements %address : !table
  %slots = memref.get_global @slots : !slots
  bufferization.materialize_in_destination %table in writable %slots : (!table, !slots) -> ()
  %t = bufferization.to_tensor %m : !buffer to tensor<i32>
  call @clear_slot() : () -> ()
  %x = tensor.extract %t[] : tensor<i32>
  vector.print %x : i32
  return
}

ml_program.global private mutable @saved(dense<0> : !table) : !table

func.func private @save(%table: !table) {
  ml_program.global_store @saved = %table : !table
  return
}

func.func private @through_a_global_tensor() {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : !buffer
  %one = arith.constant 1 : i32
  memref.store %one, %m[] : !buffer
  %address = memref.extract_aligned_pointer_as_index %m : !buffer -> index
  %table = tensor.from_elements %address : !table
  call @save(%table) : (!table) -> ()
  %t = bufferization.to_tensor %m : !buffer to tensor<i32>
  %other = ml_program.global_load @saved : !table
  %back = tensor.extract %other[%c0] : !table
  call @clear(%back) : (index) -> ()
  %x = tensor.extract %t[] : tensor<i32>
  vector.print %x : i32
  return
}

func.func private @clear_first(%other: !table) {
  %c0 = arith.constant 0 : index
  %back = tensor.extract %other[%c0] : !table
  call @clear(%back) : (index) -> ()
  return
}

func.func private @used_by_a_callee() {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : !buffer
  %one = arith.constant 1 : i32
  memref.store %one, %m[] : !buffer
  %address = memref.extract_aligned_pointer_as_index %m : !buffer -> index
  %table = tensor.from_elements %address : !table
  %t = bufferization.to_tensor %m : !buffer to tensor<i32>
  call @clear_first(%table) : (!table) -> ()
  %x = tensor.extract %t[] : tensor<i32>
  vector.print %x : i32
  return
}

func.func private @box(%table: !table, %box: memref<!slots>) {
  %slots = bufferization.to_buffer %table read_only : !table to !slots
  memref.store %slots, %box[] : memref<!slots>
  return
}

func.func private @boxed_by_a_callee() {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : !buffer
  %one = arith.constant 1 : i32
  memref.store %one, %m[] : !buffer
  %address = memref.extract_aligned_pointer_as_index %m : !buffer -> index
  %table = tensor.from_elements %address : !table
  %box = memref.alloca() : memref<!slots>
  call @box(%table, %box) : (!table, memref<!slots>) -> ()
  %t = bufferization.to_tensor %m : !buffer to tensor<i32>
  %other = memref.load %box[] : memref<!slots>
  %back = memref.load %other[%c0] : !slots
  call @clear(%back) : (index) -> ()
  %x = tensor.extract %t[] : tensor<i32>
  vector.print %x : i32
  return
}

func.func @main() {
  call @copied() : () -> ()
  call @inserted_in_parallel() : () -> ()
  call @through_a_global_buffer() : () -> ()
  call @through_a_global_tensor() : () -> ()
  call @used_by_a_callee() : () -> ()
  call @boxed_by_a_callee() : () -> ()
  return
}
