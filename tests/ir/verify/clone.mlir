// RUN: bufd-opt %s --split-input-file --verify-diagnostics --convert-bufferization-to-memref

func.func @other_elements(%m: memref<4xf32>) {
  // expected-error @below {{needs one element type}}
  %0 = bufferization.clone %m : memref<4xf32> to memref<4xi32>
  return
}

// -----

func.func @other_shape(%m: memref<?x8xf32>) {
  // expected-error @below {{needs compatible shapes}}
  %0 = bufferization.clone %m : memref<?x8xf32> to memref<5xf32>
  return
}
