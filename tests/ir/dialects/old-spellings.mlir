// RUN: bufd-opt %s | FileCheck %s
// RUN: bufd-opt %s | mlir-opt

// CHECK-LABEL: @conversions
// CHECK-NEXT: bufferization.to_buffer %arg0 read_only : tensor<?xf32> to memref<?xf32, 1>
// CHECK-NEXT: bufferization.to_buffer %arg0 : tensor<?xf32> to memref<?xf32>
// CHECK-NEXT: bufferization.to_buffer %arg0 : tensor<?xf32> to memref<?xf32>
// CHECK-NEXT: bufferization.to_tensor %arg1 restrict : memref<*xf32> to tensor<*xf32>
// CHECK-NEXT: %assume_align = memref.assume_alignment %1, 16 : memref<?xf32>
// CHECK-NEXT: %assume_align_0 = memref.assume_alignment %2, 8 : memref<?xf32>
func.func @conversions(%values: tensor<?xf32>, %any: memref<*xf32>) {
  %a = bufferization.to_memref %values read_only : memref<?xf32, 1>
  %b = bufferization.to_memref %values : tensor<?xf32> to memref<?xf32>
  %c = "bufferization.to_memref"(%values) : (tensor<?xf32>) -> memref<?xf32>
  %d = bufferization.to_tensor %any restrict : memref<*xf32>
  memref.assume_alignment %b, 16 : memref<?xf32>
  "memref.assume_alignment"(%c) <{alignment = 8 : i32}> : (memref<?xf32>) -> ()
  return
}

// CHECK-LABEL: @packing
// CHECK-NEXT: linalg.pack %arg0
// CHECK-NEXT: linalg.unpack %pack
func.func @packing(%flat: tensor<12xf32>, %tiles: tensor<3x4xf32>) {
  %a = tensor.pack %flat inner_dims_pos = [0] inner_tiles = [4] into %tiles : tensor<12xf32> -> tensor<3x4xf32>
  %b = tensor.unpack %a inner_dims_pos = [0] inner_tiles = [4] into %flat : tensor<3x4xf32> -> tensor<12xf32>
  return
}

// CHECK-LABEL: @defaults
// CHECK-NEXT: memref.load %arg0[] : memref<f32>
func.func @defaults(%cell: memref<f32>) {
  %x = "memref.load"(%cell) <{nontemporal = false}> : (memref<f32>) -> f32
  return
}
