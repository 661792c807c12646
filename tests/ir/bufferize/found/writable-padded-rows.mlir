// Padded rows of dynamic size are written in place, since `writable` promises that they are apart.
// RUN: bufd-opt %s --one-shot-bufferize | FileCheck %s --implicit-check-not=memref.alloc

!rows = memref<2x?xi32, strided<[4, 1]>>

// CHECK: linalg.fill ins(%arg1 : i32) outs(%arg0 :
func.func @clear(%m: !rows, %x: i32) {
  %t = bufferization.to_tensor %m restrict writable : !rows to tensor<2x?xi32>
  %u = linalg.fill ins(%x : i32) outs(%t : tensor<2x?xi32>) -> tensor<2x?xi32>
  %v = bufferization.materialize_in_destination %u in %t : (tensor<2x?xi32>, tensor<2x?xi32>) -> tensor<2x?xi32>
  return
}
