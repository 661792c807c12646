// To minui, -1 is no limit. So the tiles overlap, and each must be read from the init.
// RUN: differential --file %s | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --values | xargs | grep -x '2 4 6 8'

func.func private @double(%t: tensor<4xi32>, %n: index) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %unlimited = arith.constant -1 : index
  %size = arith.minui %unlimited, %n : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%o = %t) -> tensor<4xi32> {
    %tile = tensor.extract_slice %t[%i] [%size] [1] : tensor<4xi32> to tensor<?xi32>
    %sum = linalg.add ins(%tile, %tile : tensor<?xi32>, tensor<?xi32>)
                      outs(%tile : tensor<?xi32>) -> tensor<?xi32>
    %next = tensor.insert_slice %sum into %o[%i] [%size] [1] : tensor<?xi32> into tensor<4xi32>
    scf.yield %next : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %k0 = arith.constant 0 : i32
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %r = call @double(%t, %c2) : (tensor<4xi32>, index) -> tensor<4xi32>
  %v = vector.transfer_read %r[%c0], %k0 : tensor<4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}
