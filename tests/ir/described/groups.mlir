// Own types as constraints, listed sizes of result groups, and results that are passed as operands.
// RUN: /usr/bin/jsonschema -i tests/ir/described/lab.json protocol/schemas/dialect.schema.json
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %s -o %t
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %t --mlir-print-op-generic -o %t.generic
// RUN: FileCheck %s --check-prefix=GENERIC <%t.generic
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %t.generic | cmp - %t
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %t --emit=json -o %t.json
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %t.json --emit=mlir | cmp - %t
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %s --cse --one-shot-bufferize='bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map' -o %t
// RUN: FileCheck %s --implicit-check-not=memref.copy <%t
// RUN: bufd-opt --dialect-file=tests/ir/described/lab.json %t --canonicalize --buffer-deallocation-pipeline --plan-buffers=arena | FileCheck %s --check-prefix=PACKED

!p = !lab.probe

// GENERIC: "lab.turn"{{.*}}<{operandSegmentSizes = array<i32: 1, 2, 1>, resultSegmentSizes = array<i32: 2, 1>}>
// GENERIC: "lab.turn"{{.*}}<{operandSegmentSizes = array<i32: 1, 3, 0>, resultSegmentSizes = array<i32: 3, 0>}>
// CHECK-LABEL: func @sizes_from_the_format
// CHECK: %[[A:.*]]:3 = lab.turn(%arg0 : memref<2xf32>) %arg1, %arg1 guards(%arg1){{$}}
// CHECK-NEXT: %[[B:.*]]:3 = lab.turn(%arg0 : memref<2xf32>) %arg1, %arg1, %arg1{{$}}
// CHECK-NEXT: return %[[A]]#0, %[[B]]#1, %[[A]]#2
func.func @sizes_from_the_format(%t: tensor<2xf32>, %p: !p) -> (!p, !p, !p) {
  %a:3 = lab.turn(%t : tensor<2xf32>) %p, %p guards(%p)
  %b:3 = lab.turn(%t : tensor<2xf32>) %p, %p, %p
  %c:3 = lab.turn(%t : tensor<2xf32>) %p, %p guards(%p)
  return %a#0, %b#1, %c#2 : !p, !p, !p
}

// CHECK-LABEL: func @destinations_leave
// CHECK: %[[R:.*]]:2 = lab.sort %arg0, %arg1 {resultSegmentSizes = array<i32: 1, 0, 1>}
// CHECK-SAME: -> (index, memref<2xi8>)
// CHECK: return %[[R]]#0, %arg1, %[[R]]#1
func.func @destinations_leave(%a: tensor<2xf32>, %b: tensor<3xf32>) -> (index, tensor<3xf32>, tensor<2xi8>) {
  %r:4 = lab.sort %a, %b {resultSegmentSizes = array<i32: 1, 2, 1>}
    : (tensor<2xf32>, tensor<3xf32>) -> (index, tensor<2xf32>, tensor<3xf32>, tensor<2xi8>)
  return %r#0, %r#2, %r#3 : index, tensor<3xf32>, tensor<2xi8>
}

// CHECK-LABEL: func @passed_to_another_op
// CHECK: %[[N:.*]] = memref.dim %arg0
// CHECK: %[[A:.*]] = memref.alloc(%[[N]]) {{.*}} memref<?xf32>
// CHECK: %[[B:.*]] = memref.alloc() {{.*}} memref<2xi8>
// CHECK: %[[R:.*]]:3 = "lab.split_into"(%[[A]], %[[B]], %arg0)
// CHECK-SAME: <{operandSegmentSizes = array<i32: 2, 1>, resultSegmentSizes = array<i32: 1, 2>}>
// CHECK: return %[[A]], %[[R]]#2
func.func @passed_to_another_op(%x: tensor<?xf32>) -> (tensor<?xf32>, index) {
  %r:5 = lab.split %x : tensor<?xf32> -> [index] [tensor<?xf32>, tensor<2xi8>] [index, index]
  return %r#1, %r#4 : tensor<?xf32>, index
}

// CHECK-LABEL: func @passed_to_itself
// CHECK: %[[M:.*]] = arith.index_cast %arg0
// CHECK: %[[N:.*]] = arith.index_cast %arg1
// CHECK: %[[A:.*]] = memref.alloc(%[[M]], %[[N]])
// CHECK: lab.sample %0 shape %arg0, %arg1 in(%[[A]] : memref<?x2x?xf64>){{$}}
// CHECK: "lab.tally"(%0, %[[KEYS:.*]], %[[COUNTS:.*]]) : (!lab.probe, memref<4xf64>, memref<4xi64>) -> ()
// CHECK: return %[[A]], %[[COUNTS]]
func.func @passed_to_itself(%m: i64, %n: i64) -> (tensor<?x2x?xf64>, tensor<4xi64>) {
  %p = lab.open
  %s = lab.sample %p shape %m, %n : tensor<?x2x?xf64>
  %t:2 = "lab.tally"(%p) : (!p) -> (tensor<4xf64>, tensor<4xi64>)
  return %s, %t#1 : tensor<?x2x?xf64>, tensor<4xi64>
}

// The two samples are never live at once.
// PACKED-LABEL: func @passed_buffers_are_planned
// PACKED: %[[ARENA:.*]] = memref.alloc() {{.*}} memref<64xi8>
// PACKED-COUNT-2: lab.sample %arg0 in(%view
// PACKED: memref.dealloc %[[ARENA]]
func.func @passed_buffers_are_planned(%p: !p, %i: index) -> (f64, f32) {
  %a = lab.sample %p : tensor<8xf64>
  %x = tensor.extract %a[%i] : tensor<8xf64>
  %b = lab.sample %p : tensor<16xf32>
  %y = tensor.extract %b[%i] : tensor<16xf32>
  return %x, %y : f64, f32
}
