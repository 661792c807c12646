// The 32-bit numbers that a function with no body computes do not hold the buffer that it was given.
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s --implicit-check-not=memref.copy

!numbers = tensor<4xi32>

func.func private @kernel(index, memref<4xi32>)

// CHECK-LABEL: @step
func.func @step(%x: i32, %i: index, %out: memref<4xi32>, %sum: !numbers) -> (!numbers, !numbers) {
  %t = tensor.splat %x : !numbers
  %m = bufferization.to_buffer %t read_only : !numbers to memref<4xi32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<4xi32> -> index
  call @kernel(%address, %out) : (index, memref<4xi32>) -> ()
  %result = bufferization.to_tensor %out : memref<4xi32> to !numbers
  %doubled = linalg.add ins(%result, %result : !numbers, !numbers) outs(%sum : !numbers) -> !numbers
  %u = tensor.insert %x into %t[%i] : !numbers
  return %u, %doubled : !numbers, !numbers
}
