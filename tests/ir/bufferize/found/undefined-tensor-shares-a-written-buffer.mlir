// RUN: differential --file %s
// RUN: differential --file %s --passes 'one-shot-bufferize{analysis-heuristic=top-down}'
// RUN: differential --file %s --passes 'cse,one-shot-bufferize'
// RUN: differential --file %s --values | FileCheck %s --match-full-lines

!t = tensor<3xi32>
!m = memref<3xi32>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index

  // The source of the copy may not overlap its target.
  %a = tensor.empty() : tensor<4xi32>
  %whole = bufferization.to_buffer %a : tensor<4xi32> to memref<4xi32>
  %tail = memref.subview %whole[1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: 1>>
  %head = tensor.extract_slice %a[0] [3] [1] : tensor<4xi32> to !t
  bufferization.materialize_in_destination %head in writable %tail
      : (!t, memref<3xi32, strided<[1], offset: 1>>) -> ()

  // Each iteration gets a buffer of its own.
  %b = tensor.empty() : !t
  %first = memref.alloc() : !m
  %five = arith.constant 5 : i32
  memref.store %five, %first[%c0] : !m
  %last = scf.for %i = %c0 to %c2 step %c1 iter_args(%previous = %first) -> !m {
    %next = bufferization.to_buffer %b : !t to !m
    %count = arith.index_cast %i : index to i32
    memref.store %count, %next[%c0] : !m
    %x = memref.load %previous[%c0] : !m
    // CHECK: 5
    // CHECK-NEXT: 0
    vector.print %x : i32
    scf.yield %next : !m
  }

  // So does each destination, although cse makes one of the two.
  %ones = arith.constant dense<1> : tensor<i32>
  %twos = arith.constant dense<2> : tensor<i32>
  %c = tensor.empty() : tensor<i32>
  %d = tensor.empty() : tensor<i32>
  %in_c = bufferization.materialize_in_destination %ones in %c : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %in_d = bufferization.materialize_in_destination %twos in %d : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %one = tensor.extract %in_c[] : tensor<i32>
  %two = tensor.extract %in_d[] : tensor<i32>
  // CHECK-NEXT: 1
  vector.print %one : i32
  // CHECK-NEXT: 2
  vector.print %two : i32
  return
}
