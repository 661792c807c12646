func.func @filter(%samples: tensor<64xf32>) -> tensor<64xf32> {
  %smooth = dsp.smooth %samples : tensor<64xf32>
  return %smooth : tensor<64xf32>
}
