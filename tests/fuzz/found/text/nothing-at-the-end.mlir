func.func @nothing_at_the_end(%t: tensor<4xf32>, %none: tensor<0xf32>, %some: tensor<?xf32>)
    -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = tensor.concat dim(0) %t, %none : (tensor<4xf32>, tensor<0xf32>) -> tensor<4xf32>
  %1 = tensor.concat dim(0) %t, %some : (tensor<4xf32>, tensor<?xf32>) -> tensor<4xf32>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}
