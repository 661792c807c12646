// RUN: differential --file %s
// RUN: differential --file %s --passes 'inline-private-functions,one-shot-bufferize{bufferize-function-boundaries}'

func.func private @ones() -> tensor<2xi32> {
  %ones = arith.constant dense<1> : tensor<2xi32>
  return %ones : tensor<2xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %twos = arith.constant dense<2> : tensor<2xi32>
  %target = call @ones() : () -> tensor<2xi32>
  %r = bufferization.materialize_in_destination %twos in %target : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  %again = call @ones() : () -> tensor<2xi32>
  %a = tensor.extract %r[%c0] : tensor<2xi32>
  %b = tensor.extract %again[%c0] : tensor<2xi32>
  vector.print %a : i32
  vector.print %b : i32
  return
}
