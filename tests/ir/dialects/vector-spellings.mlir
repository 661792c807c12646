// RUN: bufd-opt %s | FileCheck %s
// RUN: bufd-opt %s | mlir-opt

// CHECK-LABEL: @older_ops
// CHECK-NEXT: arith.constant 2 : i32
// CHECK-NEXT: vector.broadcast %arg0 {note} : f32 to vector<4xf32>
// CHECK-NEXT: vector.broadcast %arg0 : f32 to vector<f32>
// CHECK-NEXT: vector.extract %0[%arg1] : f32 from vector<4xf32>
// CHECK-NEXT: vector.extract %0[2] : f32 from vector<4xf32>
// CHECK-NEXT: vector.extract %1[] : f32 from vector<f32>
// CHECK-NEXT: vector.insert %arg0, %0 [%arg1] : f32 into vector<4xf32>
// CHECK-NEXT: vector.insert %arg0, %0 [2] : f32 into vector<4xf32>
// CHECK-NEXT: vector.insert %arg0, %1 [] : f32 into vector<f32>
func.func @older_ops(%x: f32, %i: index) {
  %two = arith.constant 2 : i32
  %row = vector.splat %x {note} : vector<4xf32>
  %one = "vector.splat"(%x) : (f32) -> vector<f32>
  %0 = vector.extractelement %row[%i : index] : vector<4xf32>
  %1 = "vector.extractelement"(%row, %two) : (vector<4xf32>, i32) -> f32
  %2 = vector.extractelement %one[] : vector<f32>
  %3 = "vector.insertelement"(%x, %row, %i) : (f32, vector<4xf32>, index) -> vector<4xf32>
  %4 = vector.insertelement %x, %row[%two : i32] : vector<4xf32>
  %5 = vector.insertelement %x, %one[] : vector<f32>
  return
}

// MLIR prints the first without its attribute, and the second in a form that it cannot read.
// CHECK-LABEL: @nothing_lost
// CHECK-NEXT: vector.outerproduct %arg0, %arg0 {note} :
// CHECK-NEXT: vector.mask {{.*}} -> (vector<4xf32>, vector<4xi1>)
func.func @nothing_lost(%v: vector<4xf32>, %mask: vector<4xi1>) {
  %0 = vector.outerproduct %v, %v {note} : vector<4xf32>, vector<4xf32>
  %1:2 = vector.mask %mask { vector.yield %v, %mask : vector<4xf32>, vector<4xi1> } : vector<4xi1> -> (vector<4xf32>, vector<4xi1>)
  return
}
