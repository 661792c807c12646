// RUN: bufd-opt %s --buffer-deallocation-pipeline | FileCheck %s --implicit-check-not=memref.dealloc

// CHECK-LABEL: @not_shifted
// CHECK: memref.dealloc %{{.*}} : memref<64xi8>
// CHECK: memref.dealloc %{{.*}} : memref<4xf32>
func.func @not_shifted(%c: i1) -> memref<4xf32> {
  %zero = arith.constant 0 : index
  %bytes = memref.alloc() : memref<64xi8>
  %view = memref.view %bytes[%zero][] : memref<64xi8> to memref<4xf32>
  %other = memref.alloc() : memref<4xf32>
  %chosen = arith.select %c, %view, %other : memref<4xf32>
  return %chosen : memref<4xf32>
}

// CHECK-LABEL: @needs_no_comparison
// CHECK: memref.load
// CHECK-NEXT: memref.dealloc
func.func @needs_no_comparison(%c: i1, %shift: index) -> f32 {
  %chosen = scf.if %c -> memref<f32> {
    %bytes = memref.alloc() : memref<64xi8>
    %view = memref.view %bytes[%shift][] : memref<64xi8> to memref<f32>
    scf.yield %view : memref<f32>
  } else {
    %other = memref.alloc() : memref<f32>
    scf.yield %other : memref<f32>
  }
  %value = memref.load %chosen[] : memref<f32>
  return %value : f32
}
