// The buffer is written again before it is read, so a clone changes no value.
// RUN: differential --file %s --passes 'one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map},canonicalize,buffer-deallocation-pipeline' --no-leaks | grep '0 failed, 0 refused'

func.func @set(%t: tensor<4xi32>) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %k7 = arith.constant 7 : i32
  %r = tensor.insert %k7 into %t[%c0] : tensor<4xi32>
  return %r : tensor<4xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %k1 = arith.constant 1 : i32
  %k7 = arith.constant 7 : i32
  %e = tensor.empty() : tensor<4xi32>
  %a = linalg.fill ins(%k1 : i32) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  %r = call @set(%a) : (tensor<4xi32>) -> tensor<4xi32>
  %s = tensor.insert %k7 into %r[%c1] : tensor<4xi32>
  %x = tensor.extract %s[%c0] : tensor<4xi32>
  vector.print %x : i32
  %l = scf.for %i = %c0 to %c4 step %c1 iter_args(%t = %e) -> tensor<4xi32> {
    %u = tensor.insert %x into %t[%i] : tensor<4xi32>
    scf.yield %u : tensor<4xi32>
  }
  %y = tensor.extract %l[%c2] : tensor<4xi32>
  vector.print %y : i32
  return
}
