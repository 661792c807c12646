// What a node needs is not cloned into it where that would change which memory is reached, or when.
// RUN: bufd-opt %s --pass-pipeline='builtin.module(func.func(func-outline-computation-leaf{keep-name}))' | FileCheck %s
// RUN: bufd-opt %s --pass-pipeline='builtin.module(func.func(func-outline-computation-leaf{keep-name}),one-shot-bufferize{bufferize-function-boundaries})' | tests/execute | paste -sd' ' | FileCheck %s --check-prefix=VALUES
// VALUES: {{^}}10 10 6 3 8 3 2 2{{$}}
!t = tensor<2xi32>
!m = memref<2xi32>
#id = affine_map<(i) -> (i)>
#one = {indexing_maps = [#id], iterator_types = ["parallel"]}
#two = {indexing_maps = [#id, #id], iterator_types = ["parallel"]}

func.func private @show(%t: !t) {
  %c0 = arith.constant 0 : index
  %v = tensor.extract %t[%c0] : !t
  vector.print %v : i32
  return
}

// CHECK-LABEL: func @converted_node_0(
// CHECK-NOT:     to_buffer
// CHECK-LABEL: func @converted(
func.func @converted() {
  %c0 = arith.constant 0 : index
  %t = arith.constant dense<5> : !t
  %from = bufferization.to_buffer %t read_only : !t to !m
  %to = bufferization.to_buffer %t : !t to !m
  linalg.generic #two ins(%from : !m) outs(%to : !m) {
  ^bb0(%x: i32, %y: i32):
    %s = arith.addi %x, %y : i32
    linalg.yield %s : i32
  }
  %v = memref.load %to[%c0] : !m
  vector.print %v : i32
  return
}

// The first read may move to its node. The second would pass the store.
// CHECK-LABEL: func @read_then_written_node_0(
// CHECK:         tensor.extract
// CHECK-LABEL: func @read_then_written_node_1(
// CHECK-SAME:      %{{.*}}: i32)
// CHECK-NOT:     tensor.extract
// CHECK-LABEL: func @read_then_written(
func.func @read_then_written() {
  %c0 = arith.constant 0 : index
  %five = arith.constant 5 : i32
  %nine = arith.constant 9 : i32
  %m = memref.alloca() : !m
  memref.store %five, %m[%c0] : !m
  %t = bufferization.to_tensor %m restrict : !m to !t
  %x = tensor.extract %t[%c0] : !t
  %zeros = arith.constant dense<0> : !t
  %a = linalg.generic #one outs(%zeros : !t) {
  ^bb0(%y: i32):
    %s = arith.addi %x, %y : i32
    linalg.yield %s : i32
  } -> !t
  memref.store %nine, %m[%c0] : !m
  %b = linalg.generic #one outs(%a : !t) {
  ^bb0(%y: i32):
    %s = arith.addi %x, %y : i32
    linalg.yield %s : i32
  } -> !t
  call @show(%b) : (!t) -> ()
  return
}

// CHECK-LABEL: func @freed_node_0(
// CHECK-NOT:     {{linalg.fill|tensor.extract}}
// CHECK-LABEL: func @freed(
// CHECK:         linalg.fill
// CHECK:         tensor.extract
// CHECK:         dealloc_tensor
func.func @freed() {
  %c0 = arith.constant 0 : index
  %three = arith.constant 3 : i32
  %e = tensor.empty() : !t
  %t = linalg.fill ins(%three : i32) outs(%e : !t) -> !t
  %x = tensor.extract %t[%c0] : !t
  bufferization.dealloc_tensor %t : !t
  %threes = arith.constant dense<3> : !t
  %a = linalg.generic #one outs(%threes : !t) {
  ^bb0(%y: i32):
    %s = arith.addi %x, %y : i32
    linalg.yield %s : i32
  } -> !t
  call @show(%a) : (!t) -> ()
  return
}

// The write stays before the load, and the read of the old contents before the write.
// CHECK-LABEL: func @written_in_place_node_0(
// CHECK-NOT:     {{materialize|tensor.extract}}
// CHECK-LABEL: func @written_in_place(
func.func @written_in_place() {
  %c0 = arith.constant 0 : index
  %five = arith.constant 5 : i32
  %m = memref.alloca() : !m
  memref.store %five, %m[%c0] : !m
  %t = bufferization.to_tensor %m restrict writable : !m to !t
  %old = tensor.extract %t[%c0] : !t
  %threes = arith.constant dense<3> : !t
  %new = bufferization.materialize_in_destination %threes in %t : (!t, !t) -> !t
  %v = memref.load %m[%c0] : !m
  vector.print %v : i32
  %e = tensor.empty() : !t
  %a = linalg.generic #two ins(%new : !t) outs(%e : !t) {
  ^bb0(%x: i32, %y: i32):
    %s = arith.addi %x, %old : i32
    linalg.yield %s : i32
  } -> !t
  call @show(%a) : (!t) -> ()
  call @show(%new) : (!t) -> ()
  return
}

// CHECK-LABEL: func @measured_then_freed_node_0(
// CHECK-NOT:     memref.dim
// CHECK-LABEL: func @measured_then_freed(
func.func @measured_then_freed(%n: index) {
  %c0 = arith.constant 0 : index
  %m = memref.alloc(%n) : memref<?xi32>
  %size = memref.dim %m, %c0 : memref<?xi32>
  memref.dealloc %m : memref<?xi32>
  %zeros = arith.constant dense<0> : !t
  %a = linalg.generic #one outs(%zeros : !t) {
  ^bb0(%y: i32):
    %s = arith.index_cast %size : index to i32
    linalg.yield %s : i32
  } -> !t
  call @show(%a) : (!t) -> ()
  vector.print %size : index
  return
}

func.func @main() {
  %c2 = arith.constant 2 : index
  call @converted() : () -> ()
  call @read_then_written() : () -> ()
  call @freed() : () -> ()
  call @written_in_place() : () -> ()
  call @measured_then_freed(%c2) : (index) -> ()
  return
}
