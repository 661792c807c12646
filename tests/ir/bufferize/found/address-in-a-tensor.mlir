// A tensor of a buffer cannot write to it, but an address that passes through a tensor can.
// RUN: differential --file %s
// RUN: bufd-opt %s --one-shot-bufferize --mlir-print-op-generic | differential --file /dev/stdin --values | FileCheck %s
// CHECK: {{^}}1{{$}}

func.func @main() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %m = memref.alloc() : memref<i32>
  memref.store %one, %m[] : memref<i32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<i32> -> index
  %wrapped = tensor.from_elements %address : tensor<index>
  %t = bufferization.to_tensor %m : memref<i32> to tensor<i32>
  %back = tensor.extract %wrapped[] : tensor<index>
  %bits = arith.index_cast %back : index to i64
  %pointer = "llvm.inttoptr"(%bits) : (i64) -> !llvm.ptr
  "llvm.store"(%two, %pointer) : (i32, !llvm.ptr) -> ()
  %x = tensor.extract %t[] : tensor<i32>
  vector.print %x : i32
  return
}
