// Operands that must be contiguous.
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %s --one-shot-bufferize=bufferize-function-boundaries --explain -o %t 2>%t.why
// RUN: FileCheck %s --implicit-check-not=memref.copy <%t
// RUN: FileCheck %s --check-prefix=WHY <%t.why
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %t --cse --canonicalize --buffer-deallocation-pipeline --plan-buffers | FileCheck %s --check-prefix=PLANNED

// CHECK-LABEL: func @rows_are_contiguous
// CHECK: %[[ROWS:.*]] = memref.subview
// CHECK: lab.wipe %[[ROWS]]
func.func @rows_are_contiguous(%i: index) -> tensor<4x4xf32> {
  %t = bufferization.alloc_tensor() : tensor<4x4xf32>
  %rows = tensor.extract_slice %t[%i, 0] [2, 4] [1, 1] : tensor<4x4xf32> to tensor<2x4xf32>
  %wiped = lab.wipe %rows : tensor<2x4xf32>
  %r = tensor.insert_slice %wiped into %t[%i, 0] [2, 4] [1, 1] : tensor<2x4xf32> into tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

// What is overwritten is only copied back. Planning must not put the slice in its place.
// CHECK-LABEL: func @columns_are_not
// CHECK: %[[COLUMNS:.*]] = memref.subview
// CHECK: lab.wipe %[[PLAIN:.*]] : memref<4x2xf32>
// CHECK-NEXT: memref.copy %[[PLAIN]], %[[COLUMNS]]
// PLANNED-LABEL: func @columns_are_not
// PLANNED: lab.wipe %[[PLAIN:.*]] : memref<4x2xf32>
// PLANNED-NEXT: memref.copy
// PLANNED-NEXT: memref.dealloc %[[PLAIN]]
// WHY: 'lab.wipe' needs operand #0 as memref<4x2xf32>, and it is memref<4x2xf32, strided
func.func @columns_are_not(%i: index) -> tensor<4x4xf32> {
  %t = bufferization.alloc_tensor() : tensor<4x4xf32>
  %columns = tensor.extract_slice %t[0, %i] [4, 2] [1, 1] : tensor<4x4xf32> to tensor<4x2xf32>
  %wiped = lab.wipe %columns : tensor<4x2xf32>
  %r = tensor.insert_slice %wiped into %t[0, %i] [4, 2] [1, 1] : tensor<4x2xf32> into tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

// CHECK-LABEL: func @only_read
// CHECK: memref.copy %arg0, %[[PLAIN:.*]] :
// CHECK-NEXT: lab.turn(%[[PLAIN]] : memref<?xf32>)
func.func @only_read(%t: tensor<?xf32>, %p: !lab.probe) -> !lab.probe {
  %q = lab.turn(%t : tensor<?xf32>) %p
  return %q : !lab.probe
}

// CHECK-LABEL: func @argument_stays_in_place
// CHECK: memref.copy %arg0, %[[PLAIN:.*]] :
// CHECK-NEXT: memref.store %arg1, %[[PLAIN]]
// CHECK-NEXT: memref.copy %[[PLAIN]], %arg0
// CHECK-NEXT: return %arg0
func.func @argument_stays_in_place(%t: tensor<4xf32>, %v: f32, %i: index) -> tensor<4xf32> {
  %r = lab.poke %v into %t[%i] : tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func @copied_anyway
// CHECK: memref.copy %arg0, %[[PLAIN:.*]] :
// CHECK-NEXT: memref.store %arg1, %[[PLAIN]]
// CHECK-NEXT: return %arg0, %[[PLAIN]]
func.func @copied_anyway(%t: tensor<4xf32>, %v: f32, %i: index) -> (tensor<4xf32>, tensor<4xf32>) {
  %r = lab.poke %v into %t[%i] : tensor<4xf32>
  return %t, %r : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: func @cast_is_enough
// CHECK: %[[PLAIN:.*]] = memref.cast {{.*}} to memref<2xf32>
// CHECK-NEXT: memref.store %arg0, %[[PLAIN]]
func.func @cast_is_enough(%v: f32, %i: index) -> tensor<4xf32> {
  %t = bufferization.alloc_tensor() : tensor<4xf32>
  %head = tensor.extract_slice %t[0] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %poked = lab.poke %v into %head[%i] : tensor<2xf32>
  %r = tensor.insert_slice %poked into %t[0] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %r : tensor<4xf32>
}

// A copy back would come before the op has finished, so the result stays in the copy.
// CHECK-LABEL: func @still_running
// CHECK: memref.copy %arg0, %[[PLAIN:.*]] :
// CHECK-NEXT: %[[R:.*]] = lab.start %[[PLAIN]]
// CHECK-NEXT: return %[[R]]
func.func @still_running(%t: tensor<4xf32>) -> tensor<4xf32> {
  %r = lab.start %t : tensor<4xf32>
  return %r : tensor<4xf32>
}
