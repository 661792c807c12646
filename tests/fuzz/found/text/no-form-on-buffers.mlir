func.func @f(%filter: tensor<7x3x1x5xf32>, %out: tensor<4x1x5x7xf32>) -> tensor<4x1x5x7xf32> {
  %0 = linalg.winograd_filter_transform fmr(F_2_3) ins(%filter : tensor<7x3x1x5xf32>)
      outs(%out : tensor<4x1x5x7xf32>) -> tensor<4x1x5x7xf32>
  return %0 : tensor<4x1x5x7xf32>
}
