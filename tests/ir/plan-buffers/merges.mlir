// RUN: bufd-opt %s --plan-buffers >%t
// RUN: FileCheck %s <%t
// RUN: mlir-opt %t -o /dev/null

!row = memref<4xf32>
!pair = memref<8xf32>
!low = memref<4xf32, strided<[1]>>
!high = memref<4xf32, strided<[1], offset: 4>>
func.func private @use(!row)

// CHECK-LABEL: func.func @concat
// CHECK-NEXT: %[[ALL:.*]] = memref.alloc() {alignment = 128
// CHECK-NEXT: %[[LOW:.*]] = memref.subview %[[ALL]][0]
// CHECK-NEXT: linalg.exp {{.*}} outs(%[[LOW]]
// CHECK-NEXT: %[[HIGH:.*]] = memref.subview %[[ALL]][4]
// CHECK-NEXT: linalg.log {{.*}} outs(%[[HIGH]]
// CHECK-NEXT: return
func.func @concat(%a: !row) -> !pair {
  %x = memref.alloc() {alignment = 128} : !row
  linalg.exp ins(%a : !row) outs(%x : !row)
  %y = memref.alloc() : !row
  linalg.log ins(%a : !row) outs(%y : !row)
  %all = memref.alloc() : !pair
  %low = memref.subview %all[0] [4] [1] : !pair to !low
  memref.copy %x, %low : !row to !low
  %high = memref.subview %all[4] [4] [1] : !pair to !high
  memref.copy %y, %high : !row to !high
  memref.dealloc %x : !row
  memref.dealloc %y : !row
  return %all : !pair
}

// CHECK-LABEL: func.func @pad_of_a_reshape
// CHECK-NEXT: memref.alloc() : memref<8xf32>
// CHECK-NEXT: memref.subview
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: %[[SQUARE:.*]] = memref.expand_shape
// CHECK-NEXT: linalg.exp {{.*}} outs(%[[SQUARE]]
// CHECK-NEXT: return
func.func @pad_of_a_reshape(%a: memref<2x2xf32>, %v: f32) -> !pair {
  %x = memref.alloc() : memref<2x2xf32>
  linalg.exp ins(%a : memref<2x2xf32>) outs(%x : memref<2x2xf32>)
  %flat = memref.collapse_shape %x [[0, 1]] : memref<2x2xf32> into !row
  %all = memref.alloc() : !pair
  linalg.fill ins(%v : f32) outs(%all : !pair)
  %high = memref.subview %all[4] [4] [1] : !pair to !high
  memref.copy %flat, %high : !row to !high
  return %all : !pair
}

// CHECK-LABEL: func.func @only_read
// CHECK-NEXT: memref.load %arg0
func.func @only_read(%a: !row, %i: index) -> f32 {
  %t = memref.alloc() : !row
  memref.copy %a, %t : !row to !row
  %v = memref.load %t[%i] : !row
  memref.dealloc %t : !row
  return %v : f32
}

// CHECK-LABEL: func.func @argument_stays_unwritten
// CHECK: memref.copy %arg0
func.func @argument_stays_unwritten(%a: !row, %i: index) -> f32 {
  %t = memref.alloc() : !row
  memref.copy %a, %t : !row to !row
  linalg.exp ins(%t : !row) outs(%t : !row)
  %v = memref.load %t[%i] : !row
  return %v : f32
}

// CHECK-LABEL: func.func @call_may_write_the_source
// CHECK: memref.copy %arg0
func.func @call_may_write_the_source(%a: !row, %b: !row, %i: index) -> f32 {
  %t = memref.alloc() : !row
  memref.copy %a, %t : !row to !row
  call @use(%b) : (!row) -> ()
  %v = memref.load %t[%i] : !row
  return %v : f32
}

// CHECK-LABEL: func.func @arguments_may_overlap
// CHECK: memref.copy
func.func @arguments_may_overlap(%a: !row, %b: !row) {
  %t = memref.alloc() : !row
  linalg.exp ins(%a : !row) outs(%t : !row)
  memref.copy %t, %b : !row to !row
  return
}

// CHECK-LABEL: func.func @promised_alignment
// CHECK: memref.copy
func.func @promised_alignment(%a: !row, %v: vector<4xf32>, %i: index) {
  %t = memref.alloc() {alignment = 64} : !row
  vector.store %v, %t[%i] {alignment = 16} : !row, vector<4xf32>
  memref.copy %t, %a : !row to !row
  return
}

// CHECK-LABEL: func.func @other_space
// CHECK: memref.copy
func.func @other_space(%a: !row) -> memref<4xf32, 1> {
  %x = memref.alloc() : !row
  linalg.exp ins(%a : !row) outs(%x : !row)
  %y = memref.alloc() : memref<4xf32, 1>
  memref.copy %x, %y : !row to memref<4xf32, 1>
  return %y : memref<4xf32, 1>
}

// The target would have to be live beside the large buffer.
// CHECK-LABEL: func.func @peak_would_rise
// CHECK: memref.copy
func.func @peak_would_rise(%a: memref<4x64xf32>, %w: memref<64xf32>, %v: f32) -> !pair {
  %large = memref.alloc() : memref<4x64xf32>
  linalg.exp ins(%a : memref<4x64xf32>) outs(%large : memref<4x64xf32>)
  %x = memref.alloc() : !row
  linalg.fill ins(%v : f32) outs(%x : !row)
  linalg.matvec ins(%large, %w : memref<4x64xf32>, memref<64xf32>) outs(%x : !row)
  %all = memref.alloc() : !pair
  %high = memref.subview %all[4] [4] [1] : !pair to !high
  memref.copy %x, %high : !row to !high
  return %all : !pair
}

// CHECK-LABEL: func.func @dying_input
// CHECK: %[[T:.*]] = memref.alloc(%arg1)
// CHECK-NEXT: linalg.exp {{.*}} outs(%[[T]]
// CHECK-NEXT: linalg.mul ins(%[[T]], %[[T]] {{.*}} outs(%[[T]]
func.func @dying_input(%a: memref<?xf32>, %n: index) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %x = memref.alloc(%n) : memref<?xf32>
  linalg.exp ins(%a : memref<?xf32>) outs(%x : memref<?xf32>)
  %size = memref.dim %x, %c0 : memref<?xf32>
  %y = memref.alloc(%size) : memref<?xf32>
  linalg.mul ins(%x, %x : memref<?xf32>, memref<?xf32>) outs(%y : memref<?xf32>)
  return %y : memref<?xf32>
}

// CHECK-LABEL: func.func @transpose_is_not_in_step
// CHECK-COUNT-2: memref.alloc
func.func @transpose_is_not_in_step(%a: memref<2x2xf32>) -> memref<2x2xf32> {
  %x = memref.alloc() : memref<2x2xf32>
  linalg.exp ins(%a : memref<2x2xf32>) outs(%x : memref<2x2xf32>)
  %y = memref.alloc() : memref<2x2xf32>
  linalg.transpose ins(%x : memref<2x2xf32>) outs(%y : memref<2x2xf32>) permutation = [1, 0]
  return %y : memref<2x2xf32>
}

// CHECK-LABEL: func.func @read_in_another_block
// CHECK-COUNT-2: memref.alloc
func.func @read_in_another_block(%a: !row, %p: i1) -> !row {
  %x = memref.alloc() : !row
  linalg.exp ins(%a : !row) outs(%x : !row)
  cf.br ^again
^again:
  %y = memref.alloc() : !row
  linalg.log ins(%x : !row) outs(%y : !row)
  cf.cond_br %p, ^again, ^done
^done:
  return %y : !row
}

// In place, each iteration would square the last one's result.
// CHECK-LABEL: func.func @computed_from_the_target_again_and_again
// CHECK: linalg.mul {{.*}} outs(%alloc
// CHECK: memref.copy %alloc, %arg0
func.func @computed_from_the_target_again_and_again(%a: !row, %n: index) {
  %x = memref.alloc() : !row
  affine.for %i = 0 to %n {
    linalg.mul ins(%a, %a : !row, !row) outs(%x : !row)
  }
  memref.copy %x, %a : !row to !row
  return
}
