// RUN: differential --file %s
// RUN: differential --file %s --passes canonicalize
// RUN: differential --file %s --values | FileCheck %s --match-full-lines

// `restrict` says nothing of other buffers, and a declaration may give the tensor of its operand.
!t = tensor<i32>
!m = memref<i32>
memref.global "private" @cell : !m = dense<1>
func.func private @extern_same(!m) -> !t

func.func private @other_argument(%read: !m, %written: !m) -> i32 {
  %two = arith.constant 2 : i32
  %t = bufferization.to_tensor %read restrict : !m to !t
  %again = bufferization.to_buffer %t read_only : !t to !m
  memref.store %two, %written[] : !m
  %x = memref.load %again[] : !m
  return %x : i32
}

func.func private @global(%read: !m) -> i32 {
  %three = arith.constant 3 : i32
  %t = bufferization.to_tensor %read restrict : !m to !t
  %cell = memref.get_global @cell : !m
  memref.store %three, %cell[] : !m
  %x = tensor.extract %t[] : !t
  return %x : i32
}

func.func @main() {
  %cell = memref.get_global @cell : !m
  %first = call @other_argument(%cell, %cell) : (!m, !m) -> i32
  // CHECK: 1
  vector.print %first : i32
  %second = call @global(%cell) : (!m) -> i32
  // CHECK-NEXT: 2
  vector.print %second : i32
  %t = call @extern_same(%cell) : (!m) -> !t
  memref.store %first, %cell[] : !m
  %third = tensor.extract %t[] : !t
  // CHECK-NEXT: 3
  vector.print %third : i32
  return
}
