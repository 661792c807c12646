// A hold lasts while a callee's tensor has its address, also if that tensor is returned as a clone.
// RUN: differential --file %s
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline --mlir-print-op-generic | differential --file /dev/stdin --values | FileCheck %s
// CHECK: {{^}}2{{$}}
// CHECK-NEXT: {{^}}1{{$}}

!buffer = memref<i32>
!table = tensor<1xindex>

func.func private @list(%m: !buffer) -> !table {
  %address = memref.extract_aligned_pointer_as_index %m : !buffer -> index
  %table = tensor.from_elements %address : !table
  return %table : !table
}

func.func private @same(%table: !table) -> !table {
  return %table : !table
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %t = tensor.from_elements %one : tensor<i32>
  %m = bufferization.to_buffer %t read_only : tensor<i32> to !buffer
  %table = call @list(%m) : (!buffer) -> !table
  %other = call @same(%table) : (!table) -> !table
  %u = tensor.insert %two into %t[] : tensor<i32>
  %y = tensor.extract %u[] : tensor<i32>
  vector.print %y : i32
  %back = tensor.extract %other[%c0] : !table
  %bits = arith.index_cast %back : index to i64
  %pointer = "llvm.inttoptr"(%bits) : (i64) -> !llvm.ptr
  %x = "llvm.load"(%pointer) : (!llvm.ptr) -> i32
  vector.print %x : i32
  return
}
