// The parts of a chain of concats are all computed in the last result.
// RUN: python3 tests/ir/empty-tensors/growing-concats.py 400 >%t
// RUN: bufd-opt %t --eliminate-empty-tensors --one-shot-bufferize --cse --canonicalize 2>&1 | FileCheck %s --check-prefix=LONG --implicit-check-not=memref.alloc --implicit-check-not=memref.copy --implicit-check-not=warning:
// RUN: differential --file %t
// LONG: memref.alloc() {{.*}} : memref<2x400xi32>

// RUN: bufd-opt %s --eliminate-empty-tensors | FileCheck %s
// RUN: differential --file %s

// A result that has another use ends its chain, and so does a change of dimension.
// CHECK-LABEL: func.func @main
// CHECK: tensor.empty() : tensor<1x4xi32>
// CHECK-COUNT-4: tensor.insert_slice
// CHECK-COUNT-2: tensor.concat
func.func @main() {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %a = arith.constant dense<1> : tensor<1x1xi32>
  %b = arith.constant dense<2> : tensor<1x1xi32>
  %row = arith.constant dense<3> : tensor<1x8xi32>
  %two = tensor.concat dim(1) %a, %b : (tensor<1x1xi32>, tensor<1x1xi32>) -> tensor<1x2xi32>
  %four = tensor.concat dim(1) %two, %b, %a : (tensor<1x2xi32>, tensor<1x1xi32>, tensor<1x1xi32>) -> tensor<1x4xi32>
  %eight = tensor.concat dim(1) %four, %four : (tensor<1x4xi32>, tensor<1x4xi32>) -> tensor<1x8xi32>
  %rows = tensor.concat dim(0) %eight, %row : (tensor<1x8xi32>, tensor<1x8xi32>) -> tensor<2x8xi32>
  %v = vector.transfer_read %rows[%c0, %c0], %pad : tensor<2x8xi32>, vector<2x8xi32>
  vector.print %v : vector<2x8xi32>
  return
}
