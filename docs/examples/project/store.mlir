func.func @store(%values: tensor<8xf32>, %at: index, %value: f32) -> tensor<8xf32> {
  %stored = tensor.insert %value into %values[%at] : tensor<8xf32>
  return %stored : tensor<8xf32>
}
