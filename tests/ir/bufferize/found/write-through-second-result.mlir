// RUN: differential --file %s
// RUN: differential --file %s --values | FileCheck %s --match-full-lines

func.func private @twice(%tensor: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>) {
  return %tensor, %tensor : tensor<2xi32>, tensor<2xi32>
}

// It writes its argument, but only through the second result.
func.func private @change(%tensor: tensor<2xi32>) -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : i32
  %first, %second = call @twice(%tensor) : (tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi32>)
  %changed = tensor.insert %two into %second[%c0] : tensor<2xi32>
  return %changed : tensor<2xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %ones = tensor.splat %one : tensor<2xi32>
  %changed = call @change(%ones) : (tensor<2xi32>) -> tensor<2xi32>
  %old = tensor.extract %ones[%c0] : tensor<2xi32>
  %new = tensor.extract %changed[%c0] : tensor<2xi32>
  // CHECK: 1
  // CHECK: 2
  vector.print %old : i32
  vector.print %new : i32
  return
}
