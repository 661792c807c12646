func.func @cropped(%t: tensor<4xf32>, %x: f32) -> tensor<3xf32> {
  %0 = tensor.pad %t low[0] high[-1] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<4xf32> to tensor<3xf32>
  return %0 : tensor<3xf32>
}
