// Inlining can leave a module with no call, in which a function's address is still taken.
// RUN: bufd-opt %s --inline-private-functions | bufd-opt --buffer-deallocation-pipeline=private-function-dynamic-ownership | mlir-opt

func.func private @same(%m: memref<4xi32>) -> memref<4xi32> {
  return %m : memref<4xi32>
}

func.func @f(%m: memref<4xi32>) -> ((memref<4xi32>) -> memref<4xi32>) {
  %address = func.constant @same : (memref<4xi32>) -> memref<4xi32>
  %r = call @same(%m) : (memref<4xi32>) -> memref<4xi32>
  return %address : (memref<4xi32>) -> memref<4xi32>
}
