// RUN: bufd-opt %s --verify-each --fold-transposes-and-broadcasts | mlir-opt --mlir-print-local-scope | FileCheck %s

!m = tensor<16x16xf32>

// CHECK-LABEL: func @weight(
// CHECK-NEXT:    linalg.matmul indexing_maps = [{{.*}} -> (d0, d2)>, {{.*}} -> (d1, d2)>, {{.*}} -> (d0, d1)>] ins(%arg0, %arg1 :
func.func @weight(%a: !m, %w: !m, %c: !m) -> !m {
  %e = tensor.empty() : !m
  %t = linalg.transpose ins(%w : !m) outs(%e : !m) permutation = [1, 0]
  %r = linalg.matmul ins(%a, %t : !m, !m) outs(%c : !m) -> !m
  return %r : !m
}

// The innermost loop would stride through %a, once for each column of the result.
// CHECK-LABEL: func @slower(
// CHECK:         linalg.transpose
func.func @slower(%a: !m, %w: !m, %c: !m) -> !m {
  %e = tensor.empty() : !m
  %t = linalg.transpose ins(%a : !m) outs(%e : !m) permutation = [1, 0]
  %r = linalg.matmul ins(%t, %w : !m, !m) outs(%c : !m) -> !m
  return %r : !m
}

// CHECK-LABEL: func @chain(
// CHECK-NEXT:    linalg.generic {indexing_maps = [{{.*}} -> (d0, d1, d3)>, {{.*}} -> (d2, d3)>, {{.*}} ins(%arg0, %arg1 :
// CHECK-NOT:     linalg.{{generic|transpose|broadcast}}
func.func @chain(%a: tensor<4x16x16xf32>, %w: !m, %c: tensor<4x16x16xf32>) -> tensor<4x16x16xf32> {
  %e = tensor.empty() : !m
  %t = linalg.transpose ins(%w : !m) outs(%e : !m) permutation = [1, 0]
  %f = tensor.empty() : tensor<4x16x16xf32>
  %b = linalg.broadcast ins(%t : !m) outs(%f : tensor<4x16x16xf32>) dimensions = [0]
  %r = linalg.batch_matmul ins(%a, %b : tensor<4x16x16xf32>, tensor<4x16x16xf32>) outs(%c : tensor<4x16x16xf32>) -> tensor<4x16x16xf32>
  return %r : tensor<4x16x16xf32>
}

// CHECK-LABEL: func @unit_reshape(
// CHECK-NEXT:    linalg.generic {indexing_maps = [{{.*}} -> (d0, d2)>, {{.*}} -> (0, d1, d2)>, {{.*}} ins(%arg0, %arg1 :
func.func @unit_reshape(%a: !m, %w: tensor<1x16x16xf32>, %c: !m) -> !m {
  %e = tensor.empty() : tensor<1x16x16xf32>
  %t = linalg.transpose ins(%w : tensor<1x16x16xf32>) outs(%e : tensor<1x16x16xf32>) permutation = [0, 2, 1]
  %s = tensor.collapse_shape %t [[0, 1], [2]] : tensor<1x16x16xf32> into !m
  %r = linalg.matmul ins(%a, %s : !m, !m) outs(%c : !m) -> !m
  return %r : !m
}

// CHECK-LABEL: func @other_reshape(
// CHECK:         linalg.transpose
func.func @other_reshape(%w: !m, %c: tensor<256xf32>) -> tensor<256xf32> {
  %e = tensor.empty() : !m
  %t = linalg.transpose ins(%w : !m) outs(%e : !m) permutation = [1, 0]
  %s = tensor.collapse_shape %t [[0, 1]] : !m into tensor<256xf32>
  %r = linalg.exp ins(%s : tensor<256xf32>) outs(%c : tensor<256xf32>) -> tensor<256xf32>
  return %r : tensor<256xf32>
}

// CHECK-LABEL: func @overwritten_init(
// CHECK-NEXT:    %[[E:.*]] = tensor.empty()
// CHECK-NEXT:    linalg.generic {indexing_maps = [{{.*}} -> (d1, d0)>, {{.*}} ins(%arg0, %arg1 : {{.*}} outs(%[[E]] :
func.func @overwritten_init(%a: !m, %b: !m) -> !m {
  %e = tensor.empty() : !m
  %t = linalg.transpose ins(%a : !m) outs(%e : !m) permutation = [1, 0]
  %r = linalg.add ins(%t, %b : !m, !m) outs(%t : !m) -> !m
  return %r : !m
}

// CHECK-LABEL: func @two_strided_readers(
// CHECK:         linalg.transpose
func.func @two_strided_readers(%a: !m) -> (!m, !m) {
  %e = tensor.empty() : !m
  %t = linalg.transpose ins(%a : !m) outs(%e : !m) permutation = [1, 0]
  %r = linalg.exp ins(%t : !m) outs(%e : !m) -> !m
  %s = linalg.log ins(%t : !m) outs(%e : !m) -> !m
  return %r, %s : !m, !m
}

// CHECK-LABEL: func @dynamic(
// CHECK:         %[[E:.*]] = tensor.empty(%arg2)
// CHECK-NEXT:    tensor.dim %[[E]]
// CHECK-NEXT:    linalg.elementwise {{.*}} -> (d1)>, {{.*}} ins(%arg0, %arg1 :
func.func @dynamic(%v: tensor<16xf32>, %a: tensor<?x16xf32>, %n: index) -> (tensor<?x16xf32>, index) {
  %c0 = arith.constant 0 : index
  %e = tensor.empty(%n) : tensor<?x16xf32>
  %b = linalg.broadcast ins(%v : tensor<16xf32>) outs(%e : tensor<?x16xf32>) dimensions = [0]
  %d = tensor.dim %b, %c0 : tensor<?x16xf32>
  %r = linalg.elementwise kind=#linalg.elementwise_kind<add> ins(%b, %a : tensor<?x16xf32>, tensor<?x16xf32>) outs(%a : tensor<?x16xf32>) -> tensor<?x16xf32>
  return %r, %d : tensor<?x16xf32>, index
}

// CHECK-LABEL: func @gives_a_loop_its_size(
// CHECK:         linalg.broadcast
func.func @gives_a_loop_its_size(%v: tensor<16xf32>, %sum: tensor<16xf32>) -> tensor<16xf32> {
  %e = tensor.empty() : !m
  %b = linalg.broadcast ins(%v : tensor<16xf32>) outs(%e : !m) dimensions = [1]
  %r = linalg.reduce { arith.addf } ins(%b : !m) outs(%sum : tensor<16xf32>) dimensions = [1]
  return %r : tensor<16xf32>
}

// CHECK-LABEL: func @source_is_updated(
// CHECK:         linalg.transpose
func.func @source_is_updated(%a: !m, %w: !m) -> !m {
  %e = tensor.empty() : !m
  %t = linalg.transpose ins(%w : !m) outs(%e : !m) permutation = [1, 0]
  %r = linalg.matmul ins(%a, %t : !m, !m) outs(%w : !m) -> !m
  return %r : !m
}

// CHECK-LABEL: func @source_is_freed(
// CHECK:         linalg.transpose
func.func @source_is_freed(%a: !m, %m: memref<16x16xf32>, %c: !m) -> !m {
  %w = bufferization.to_tensor %m restrict : memref<16x16xf32> to !m
  %e = tensor.empty() : !m
  %t = linalg.transpose ins(%w : !m) outs(%e : !m) permutation = [1, 0]
  memref.dealloc %m : memref<16x16xf32>
  %r = linalg.matmul ins(%a, %t : !m, !m) outs(%c : !m) -> !m
  return %r : !m
}

// CHECK-LABEL: func @reader_in_loop(
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      linalg.matmul indexing_maps
func.func @reader_in_loop(%a: !m, %w: !m, %c: !m, %n: index) -> !m {
  %e = tensor.empty() : !m
  %t = linalg.transpose ins(%w : !m) outs(%e : !m) permutation = [1, 0]
  %r = scf.for %i = %n to %n step %n iter_args(%x = %c) -> !m {
    %y = linalg.matmul ins(%a, %t : !m, !m) outs(%x : !m) -> !m
    scf.yield %y : !m
  }
  return %r : !m
}

// CHECK-LABEL: func @copy_to_chosen_tensor(
// CHECK:         linalg.copy
func.func @copy_to_chosen_tensor(%a: !m, %b: !m, %c: !m) -> !m {
  %t = linalg.copy ins(%a : !m) outs(%b : !m) -> !m
  %r = linalg.exp ins(%t : !m) outs(%c : !m) -> !m
  return %r : !m
}

// CHECK-LABEL: func @view(
// CHECK-NEXT:    %[[S:.*]] = tensor.extract_slice %arg0[0, 0, 0] [1, 4, 8] [1, 1, 1] : tensor<1x4x8xf32> to tensor<4x8xf32>
// CHECK-NEXT:    %[[V:.*]] = tensor.expand_shape %[[S]] {{\[}}[0], [1, 2]]
// CHECK-NEXT:    tensor.extract %[[V]]
func.func @view(%a: tensor<1x4x8xf32>, %i: index) -> f32 {
  %e = tensor.empty() : tensor<4x1x8xf32>
  %t = linalg.transpose ins(%a : tensor<1x4x8xf32>) outs(%e : tensor<4x1x8xf32>) permutation = [1, 0, 2]
  %x = tensor.extract %t[%i, %i, %i] : tensor<4x1x8xf32>
  return %x : f32
}

// CHECK-LABEL: func @view_of_one_element(
// CHECK-NEXT:    tensor.expand_shape %arg0 [] output_shape [1, 1]
func.func @view_of_one_element(%a: tensor<f32>, %i: index) -> f32 {
  %e = tensor.empty() : tensor<1x1xf32>
  %t = linalg.broadcast ins(%a : tensor<f32>) outs(%e : tensor<1x1xf32>) dimensions = [0, 1]
  %x = tensor.extract %t[%i, %i] : tensor<1x1xf32>
  return %x : f32
}

// CHECK-LABEL: func @returned(
// CHECK:         linalg.transpose
func.func @returned(%a: tensor<1x8xf32>) -> tensor<8x1xf32> {
  %e = tensor.empty() : tensor<8x1xf32>
  %t = linalg.transpose ins(%a : tensor<1x8xf32>) outs(%e : tensor<8x1xf32>) permutation = [1, 0]
  return %t : tensor<8x1xf32>
}
