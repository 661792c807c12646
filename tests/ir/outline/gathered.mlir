// A node takes the tensor that earlier nodes were gathered into, and does not build it again.
// RUN: bufd-opt %s --func-outline-computation-leaf=named-ops | FileCheck %s
!t = tensor<4xf32>
!h = tensor<2xf32>

// CHECK-LABEL: func @tiles_node_1(%arg0: tensor<4xf32>)
// CHECK-NEXT: tensor.extract_slice %arg0[2]
// CHECK-LABEL: func @tiles_top(
// CHECK: %[[T:.*]] = tensor.insert_slice
// CHECK-NEXT: call @tiles_node_1(%[[T]])
func.func @tiles(%t: !t) -> !h {
  %a = tensor.extract_slice %t[0] [2] [1] : !t to !h
  %b = linalg.abs ins(%a : !h) outs(%a : !h) -> !h
  %u = tensor.insert_slice %b into %t[1] [2] [1] : !h into !t
  %c = tensor.extract_slice %u[2] [2] [1] : !t to !h
  %d = linalg.abs ins(%c : !h) outs(%c : !h) -> !h
  return %d : !h
}

// CHECK-LABEL: func @heavy_node_0(%arg0: tensor<2xf32>)
// CHECK-NEXT: linalg.abs
func.func @heavy(%0: !h) -> !h {
  %1 = arith.mulf %0, %0 : !h
  %2 = arith.mulf %1, %1 : !h
  %3 = arith.mulf %2, %2 : !h
  %4 = arith.mulf %3, %3 : !h
  %5 = arith.mulf %4, %4 : !h
  %6 = arith.mulf %5, %5 : !h
  %7 = arith.mulf %6, %6 : !h
  %r = linalg.abs ins(%7 : !h) outs(%7 : !h) -> !h
  return %r : !h
}
