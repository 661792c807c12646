// RUN: differential --file %s
// RUN: differential --file %s --values | FileCheck %s --match-full-lines

// The result is the argument's buffer, as after a partial bufferization.
func.func private @same(%tensor: tensor<2xi32>) -> tensor<2xi32> {
  %buffer = bufferization.to_buffer %tensor read_only
      : tensor<2xi32> to memref<2xi32, strided<[?], offset: ?>>
  %again = bufferization.to_tensor %buffer : memref<2xi32, strided<[?], offset: ?>> to tensor<2xi32>
  return %again : tensor<2xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %ones = tensor.splat %one : tensor<2xi32>
  %kept = call @same(%ones) : (tensor<2xi32>) -> tensor<2xi32>
  %changed = tensor.insert %two into %ones[%c0] : tensor<2xi32>
  %old = tensor.extract %kept[%c0] : tensor<2xi32>
  %new = tensor.extract %changed[%c0] : tensor<2xi32>
  // CHECK: 1
  // CHECK: 2
  vector.print %old : i32
  vector.print %new : i32
  return
}
