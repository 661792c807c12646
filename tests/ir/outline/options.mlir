// RUN: bufd-opt %s --verify-diagnostics --func-outline-computation-leaf | FileCheck %s --check-prefix=CLONED
// RUN: bufd-opt %s --func-outline-computation-leaf="named-ops dedupe keep-name root-attr=my.top" | FileCheck %s --implicit-check-not=func.func
// RUN: bufd-opt %s --func-outline-computation-leaf="named-ops only=*t except=net root-attr=" | FileCheck %s --check-prefix=FILTERED --implicit-check-not=func.func
// RUN: not bufd-opt %s --func-outline-computation-leaf=root-attr=sym_name 2>&1 | FileCheck %s --check-prefix=REFUSED
// REFUSED: 'root-attr' names 'sym_name', which is a property
!t = tensor<2x2xf32>

// CLONED-COUNT-4: linalg.matmul

// CHECK: func.func @net_node_0(%arg0: tensor<2x2xf32>)
// CHECK: linalg.fill
// CHECK-NEXT: linalg.matmul
// CHECK: func.func @net_node_1(
// CHECK: low[1, 0]
// CHECK: func.func @net_node_3(
// CHECK: low[0, 1]
// CHECK: func.func @net({{.*}} attributes {my.top}
// CHECK-NEXT: %0 = call @net_node_0(%arg0)
// CHECK-NEXT: call @net_node_1(%0)
// CHECK-NEXT: call @net_node_1(%0)
// CHECK-NEXT: call @net_node_3(%0)
// CHECK: func.func @next(
// CHECK-NEXT: call @net_node_0(%arg0)

// FILTERED: func.func @net(
// FILTERED: func.func @next_node_0(
// FILTERED: func.func @next_top(%arg0: tensor<2x2xf32>) -> tensor<2x2xf32> {
func.func @net(%x: !t) -> (tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>) {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !t
  %init = linalg.fill ins(%zero : f32) outs(%empty : !t) -> !t
  // expected-warning @below {{'linalg.matmul' is cloned into each node that uses it, so it now runs 3 times}}
  %m = linalg.matmul ins(%x, %x : !t, !t) outs(%init : !t) -> !t
  // expected-note @below {{cloned for this node}}
  %a = tensor.pad %m low[1, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : !t to tensor<3x3xf32>
  // expected-note @below {{cloned for this node}}
  %b = tensor.pad %m low[1, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : !t to tensor<3x3xf32>
  // expected-note @below {{cloned for this node}}
  %c = tensor.pad %m low[0, 1] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : !t to tensor<3x3xf32>
  return %a, %b, %c : tensor<3x3xf32>, tensor<3x3xf32>, tensor<3x3xf32>
}
func.func @next(%x: !t) -> !t {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !t
  %init = linalg.fill ins(%zero : f32) outs(%empty : !t) -> !t
  %m = linalg.matmul ins(%x, %x : !t, !t) outs(%init : !t) -> !t
  return %m : !t
}
