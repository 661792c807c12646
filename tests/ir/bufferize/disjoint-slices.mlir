// Slices that are certain not to overlap cost no copy, and those that may overlap do. Each function
// takes %read, fills %written, and then looks into %read.
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s --implicit-check-not=memref.alloc

// CHECK-LABEL: @even_and_odd(
func.func @even_and_odd(%t: tensor<16xf32>, %x: f32, %i: index, %n: index) -> (tensor<4xf32>, f32) {
  %read = tensor.extract_slice %t[0] [4] [2] : tensor<16xf32> to tensor<4xf32>
  %written = tensor.extract_slice %t[1] [4] [2] : tensor<16xf32> to tensor<4xf32>
  %new = linalg.fill ins(%x : f32) outs(%written : tensor<4xf32>) -> tensor<4xf32>
  %old = tensor.extract %read[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}

// CHECK-LABEL: @strides_that_meet(
// CHECK: memref.alloc
func.func @strides_that_meet(%t: tensor<16xf32>, %x: f32, %i: index, %n: index) -> (tensor<4xf32>, f32) {
  %read = tensor.extract_slice %t[0] [4] [2] : tensor<16xf32> to tensor<4xf32>
  %written = tensor.extract_slice %t[1] [4] [3] : tensor<16xf32> to tensor<4xf32>
  %new = linalg.fill ins(%x : f32) outs(%written : tensor<4xf32>) -> tensor<4xf32>
  %old = tensor.extract %read[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}

// CHECK-LABEL: @next_tile(
func.func @next_tile(%t: tensor<16xf32>, %x: f32, %i: index, %n: index) -> (tensor<4xf32>, f32) {
  %c4 = arith.constant 4 : index
  %k = arith.muli %i, %c4 : index
  %j = affine.apply affine_map<(i) -> (i * 4 + 4)>(%i)
  %read = tensor.extract_slice %t[%k] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %written = tensor.extract_slice %t[%j] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %new = linalg.fill ins(%x : f32) outs(%written : tensor<4xf32>) -> tensor<4xf32>
  %old = tensor.extract %read[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}

// CHECK-LABEL: @overlapping_tile(
// CHECK: memref.alloc
func.func @overlapping_tile(%t: tensor<16xf32>, %x: f32, %i: index, %n: index) -> (tensor<4xf32>, f32) {
  %j = affine.apply affine_map<(i) -> (i + 3)>(%i)
  %read = tensor.extract_slice %t[%i] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %written = tensor.extract_slice %t[%j] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %new = linalg.fill ins(%x : f32) outs(%written : tensor<4xf32>) -> tensor<4xf32>
  %old = tensor.extract %read[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}

// CHECK-LABEL: @split_at_n(
func.func @split_at_n(%t: tensor<16xf32>, %x: f32, %i: index, %n: index) -> (tensor<4xf32>, f32) {
  %j = arith.addi %i, %n : index
  %read = tensor.extract_slice %t[%i] [%n] [1] : tensor<16xf32> to tensor<?xf32>
  %written = tensor.extract_slice %t[%j] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %new = linalg.fill ins(%x : f32) outs(%written : tensor<4xf32>) -> tensor<4xf32>
  %old = tensor.extract %read[%i] : tensor<?xf32>
  return %new, %old : tensor<4xf32>, f32
}

// CHECK-LABEL: @may_be_negative(
// CHECK: memref.alloc
func.func @may_be_negative(%t: tensor<16xf32>, %x: f32, %i: index, %n: index) -> (tensor<4xf32>, f32) {
  %j = affine.apply affine_map<(i) -> (i + 4)>(%i)
  %read = tensor.extract_slice %t[0] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %written = tensor.extract_slice %t[%j] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %new = linalg.fill ins(%x : f32) outs(%written : tensor<4xf32>) -> tensor<4xf32>
  %old = tensor.extract %read[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}

// CHECK-LABEL: @unknown_stride(
// CHECK: memref.alloc
func.func @unknown_stride(%t: tensor<16xf32>, %x: f32, %i: index, %n: index) -> (tensor<4xf32>, f32) {
  %read = tensor.extract_slice %t[8] [4] [%n] : tensor<16xf32> to tensor<4xf32>
  %written = tensor.extract_slice %t[0] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %new = linalg.fill ins(%x : f32) outs(%written : tensor<4xf32>) -> tensor<4xf32>
  %old = tensor.extract %read[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}

// CHECK-LABEL: @nested(
func.func @nested(%t: tensor<16xf32>, %x: f32, %i: index, %n: index) -> (tensor<4xf32>, f32) {
  %outer = tensor.extract_slice %t[2] [7] [2] : tensor<16xf32> to tensor<7xf32>
  %read = tensor.extract_slice %t[4] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %written = tensor.extract_slice %outer[3] [4] [1] : tensor<7xf32> to tensor<4xf32>
  %new = linalg.fill ins(%x : f32) outs(%written : tensor<4xf32>) -> tensor<4xf32>
  %old = tensor.extract %read[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}

// CHECK-LABEL: @nested_overlap(
// CHECK: memref.alloc
func.func @nested_overlap(%t: tensor<16xf32>, %x: f32, %i: index, %n: index) -> (tensor<4xf32>, f32) {
  %outer = tensor.extract_slice %t[2] [7] [2] : tensor<16xf32> to tensor<7xf32>
  %read = tensor.extract_slice %t[5] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %written = tensor.extract_slice %outer[3] [4] [1] : tensor<7xf32> to tensor<4xf32>
  %new = linalg.fill ins(%x : f32) outs(%written : tensor<4xf32>) -> tensor<4xf32>
  %old = tensor.extract %read[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}

// CHECK-LABEL: @row_and_column(
func.func @row_and_column(%t: tensor<4x16xf32>, %x: f32, %i: index, %n: index) -> (tensor<4xf32>, f32) {
  %row = tensor.extract_slice %t[%n, 0] [1, 16] [1, 1] : tensor<4x16xf32> to tensor<16xf32>
  %read = tensor.extract_slice %t[0, 4] [4, 1] [1, 1] : tensor<4x16xf32> to tensor<4xf32>
  %written = tensor.extract_slice %row[0] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %new = linalg.fill ins(%x : f32) outs(%written : tensor<4xf32>) -> tensor<4xf32>
  %old = tensor.extract %read[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}

// CHECK-LABEL: @row_crosses_column(
// CHECK: memref.alloc
func.func @row_crosses_column(%t: tensor<4x16xf32>, %x: f32, %i: index, %n: index) -> (tensor<4xf32>, f32) {
  %row = tensor.extract_slice %t[%n, 0] [1, 16] [1, 1] : tensor<4x16xf32> to tensor<16xf32>
  %read = tensor.extract_slice %t[0, 3] [4, 1] [1, 1] : tensor<4x16xf32> to tensor<4xf32>
  %written = tensor.extract_slice %row[0] [4] [1] : tensor<16xf32> to tensor<4xf32>
  %new = linalg.fill ins(%x : f32) outs(%written : tensor<4xf32>) -> tensor<4xf32>
  %old = tensor.extract %read[%i] : tensor<4xf32>
  return %new, %old : tensor<4xf32>, f32
}

// The next iteration reads, from the old tensor, what this one writes.
// CHECK-LABEL: @offset_changes(
// CHECK: memref.alloc
func.func @offset_changes(%t: tensor<16xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %j = arith.addi %i, %c1 : index
    %read = tensor.extract_slice %t[%i] [1] [1] : tensor<16xf32> to tensor<1xf32>
    %written = tensor.extract_slice %t[%j] [1] [1] : tensor<16xf32> to tensor<1xf32>
    %new = linalg.fill ins(%x : f32) outs(%written : tensor<1xf32>) -> tensor<1xf32>
    %old = tensor.extract %read[%c0] : tensor<1xf32>
    vector.print %old : f32
  }
  return
}

// CHECK-LABEL: @both_halves_put_back(
// CHECK-NOT: memref.copy
func.func @both_halves_put_back(%t: tensor<16xf32>, %x: f32, %i: index) -> tensor<16xf32> {
  %low = tensor.extract_slice %t[0] [8] [1] : tensor<16xf32> to tensor<8xf32>
  %high = tensor.extract_slice %t[8] [8] [1] : tensor<16xf32> to tensor<8xf32>
  %new_low = tensor.insert %x into %low[%i] : tensor<8xf32>
  %new_high = tensor.insert %x into %high[%i] : tensor<8xf32>
  %half = tensor.insert_slice %new_low into %t[0] [8] [1] : tensor<8xf32> into tensor<16xf32>
  %both = tensor.insert_slice %new_high into %half[8] [8] [1] : tensor<8xf32> into tensor<16xf32>
  return %both : tensor<16xf32>
}
