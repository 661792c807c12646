// RUN: bufd-opt %s --pass-pipeline='builtin.module(func.func(func-outline-computation-leaf))' -o %t
// RUN: FileCheck %s < %t
// RUN: mlir-opt %t -o /dev/null
// What is cloned, what is passed, and what stays in the parent.

#id = affine_map<(i) -> (i)>
#map1 = {indexing_maps = [#id, #id], iterator_types = ["parallel"]}

// The `scf.if` is traced, with its condition and captures, before the node's other operand.
// CHECK-LABEL: func.func @order_node_0(%arg0: i1, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>, %arg3: tensor<4xf32>, %arg4: f32)
// CHECK-NEXT: scf.if %arg0
// CHECK-NEXT: scf.yield %arg1
// CHECK: scf.yield %arg2
// CHECK: arith.mulf %arg4, %arg4
// CHECK-NEXT: linalg.generic
// CHECK-LABEL: func.func @order_top(
// CHECK-NEXT: call @order_node_0(%arg4, %arg3, %arg2, %arg1, %arg0)
// CHECK-NEXT: return
func.func @order(%k: f32, %out: tensor<4xf32>, %y: tensor<4xf32>, %x: tensor<4xf32>, %c: i1) -> tensor<4xf32> {
  %square = arith.mulf %k, %k : f32
  %chosen = scf.if %c -> tensor<4xf32> {
    scf.yield %x : tensor<4xf32>
  } else {
    scf.yield %y : tensor<4xf32>
  }
  %r = linalg.generic #map1 ins(%chosen : tensor<4xf32>) outs(%out : tensor<4xf32>) {
  ^bb0(%a: f32, %o: f32):
    %sum = arith.addf %a, %square : f32
    linalg.yield %sum : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// Views are cloned. Allocations, loads and stores stay, in order.
// CHECK-LABEL: func.func @buffers_node_0(%arg0: memref<8xf32>, %arg1: memref<4xf32>, %arg2: f32) {
// CHECK-NEXT: memref.subview %arg0[4] [4] [1]
// CHECK-NEXT: linalg.generic
// CHECK-LABEL: func.func @buffers_top(
// CHECK-NEXT: arith.constant 0 : index
// CHECK-NEXT: %[[NEW:.*]] = memref.alloc()
// CHECK-NEXT: %[[OLD:.*]] = memref.load
// CHECK-NEXT: memref.store
// CHECK-NEXT: call @buffers_node_0(%arg0, %[[NEW]], %[[OLD]])
// CHECK-NEXT: memref.dealloc
func.func @buffers(%m: memref<8xf32>, %v: f32) {
  %c0 = arith.constant 0 : index
  %new = memref.alloc() : memref<4xf32>
  %old = memref.load %m[%c0] : memref<8xf32>
  memref.store %v, %m[%c0] : memref<8xf32>
  %half = memref.subview %m[4] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: 4>>
  linalg.generic #map1 ins(%half : memref<4xf32, strided<[1], offset: 4>>) outs(%new : memref<4xf32>) {
  ^bb0(%a: f32, %o: f32):
    %sum = arith.addf %a, %old : f32
    linalg.yield %sum : f32
  }
  memref.dealloc %new : memref<4xf32>
  return
}

// A result that only dead ops use is not returned. A producer that is returned stays as well.
// CHECK-LABEL: func.func @used_node_0(%arg0: tensor<4xf32>) -> tensor<4xf32>
// CHECK-NEXT: tensor.empty
// CHECK: return %{{.*}}#1
// CHECK-LABEL: func.func @used_top(
// CHECK-NEXT: %0 = tensor.empty
// CHECK-NEXT: %1 = call @used_node_0(%arg0)
// CHECK-NEXT: return %1, %0
func.func @used(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %e = tensor.empty() : tensor<4xf32>
  %r:2 = linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = ["parallel"]}
      ins(%x : tensor<4xf32>) outs(%e, %e : tensor<4xf32>, tensor<4xf32>) {
  ^bb0(%a: f32, %o: f32, %p: f32):
    linalg.yield %a, %a : f32, f32
  } -> (tensor<4xf32>, tensor<4xf32>)
  %dead = arith.negf %r#0 : tensor<4xf32>
  %also_dead = arith.negf %dead : tensor<4xf32>
  return %r#1, %e : tensor<4xf32>, tensor<4xf32>
}
