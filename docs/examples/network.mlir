// A small network: a padded 3x3 convolution, a ReLU, and a dense layer with ten outputs.
#each = affine_map<(n, c, h, w) -> (n, c, h, w)>

func.func @classify(%image: tensor<1x1x8x8xf32>, %filters: tensor<4x1x3x3xf32>,
                    %weights: tensor<256x10xf32>) -> tensor<1x10xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %image low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%n: index, %c: index, %h: index, %w: index):
    tensor.yield %zero : f32
  } : tensor<1x1x8x8xf32> to tensor<1x1x10x10xf32>

  %maps = tensor.empty() : tensor<1x4x8x8xf32>
  %cleared = linalg.fill ins(%zero : f32) outs(%maps : tensor<1x4x8x8xf32>) -> tensor<1x4x8x8xf32>
  %features = linalg.conv_2d_nchw_fchw
      ins(%padded, %filters : tensor<1x1x10x10xf32>, tensor<4x1x3x3xf32>)
      outs(%cleared : tensor<1x4x8x8xf32>) -> tensor<1x4x8x8xf32>

  %active = linalg.generic {indexing_maps = [#each, #each],
                            iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%features : tensor<1x4x8x8xf32>) outs(%maps : tensor<1x4x8x8xf32>) {
  ^bb0(%feature: f32, %unused: f32):
    %relu = arith.maximumf %feature, %zero : f32
    linalg.yield %relu : f32
  } -> tensor<1x4x8x8xf32>
  %flat = tensor.collapse_shape %active [[0], [1, 2, 3]]
      : tensor<1x4x8x8xf32> into tensor<1x256xf32>

  %bias = arith.constant dense<0.5> : tensor<1x10xf32>
  %scores = linalg.matmul ins(%flat, %weights : tensor<1x256xf32>, tensor<256x10xf32>)
      outs(%bias : tensor<1x10xf32>) -> tensor<1x10xf32>
  return %scores : tensor<1x10xf32>
}
