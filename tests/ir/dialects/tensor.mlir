// RUN: tests/round-trip %s

func.func @casts(%image: tensor<3x?xf32>, %any: tensor<*xf32>, %shape: tensor<2xi32>, %sizes: tensor<?xindex>) {
  %bits = tensor.bitcast %image : tensor<3x?xf32> to tensor<3x?xui32>
  %fixed = tensor.cast %image : tensor<3x?xf32> to tensor<?x7xf32>
  %ranked = tensor.cast %any {note} : tensor<*xf32> to tensor<5xf32, "packed">
  %matrix = tensor.reshape %any(%shape) : (tensor<*xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  %unranked = tensor.reshape %image(%sizes) : (tensor<3x?xf32>, tensor<?xindex>) -> tensor<*xf32>
  return
}

func.func @queries(%image: tensor<3x?xf32>, %any: tensor<*xi8>, %i: index) {
  %size = tensor.dim %image, %i : tensor<3x?xf32>
  %other = tensor.dim {note} %any, %i : tensor<*xi8>
  %rank = tensor.rank %any : tensor<*xi8>
  return
}

func.func @constructors(%x: f16, %n: index) {
  %empty = tensor.empty() : tensor<6xf16>
  %sized = tensor.empty(%n, %n) : tensor<?x2x?xf16>
  %none = tensor.from_elements : tensor<0xf16>
  %scalar = tensor.from_elements %x : tensor<f16>
  %pair = tensor.from_elements %x, %x : tensor<1x2xf16>
  %same = tensor.splat %x : tensor<6xf16>
  %many = tensor.splat %x[%n] : tensor<?xf16>
  %ramp = tensor.generate %n {
  ^bb0(%row: index, %column: index):
    tensor.yield %column : index
  } : tensor<?x9xindex>
  %point = tensor.generate {
    tensor.yield %x : f16
  } {note} : tensor<f16>
  %joined = tensor.concat dim(0) %empty, %many, %same : (tensor<6xf16>, tensor<?xf16>, tensor<6xf16>) -> tensor<?xf16>
  %doubled = tensor.concat dim(1) %pair, %pair : (tensor<1x2xf16>, tensor<1x2xf16>) -> tensor<1x4xf16>
  return
}

func.func @elements(%image: tensor<3x?xf32>, %scalar: tensor<f32>, %i: index) {
  %pixel = tensor.extract %image[%i, %i] : tensor<3x?xf32>
  %only = tensor.extract %scalar[] : tensor<f32>
  %changed = tensor.insert %only into %image[%i, %i] : tensor<3x?xf32>
  return
}

func.func @slices(%cube: tensor<6x?x10xf32>, %i: index) {
  %part = tensor.extract_slice %cube[1, %i, 0] [2, %i, 5] [3, 1, 2] : tensor<6x?x10xf32> to tensor<2x?x5xf32>
  %row = tensor.extract_slice %cube[5, 0, 9] [1, 1, 10] [1, %i, -1] : tensor<6x?x10xf32> to tensor<10xf32>
  %put = tensor.insert_slice %row into %cube[0, %i, 0] [1, 1, 10] [1, 1, 1] : tensor<10xf32> into tensor<6x?x10xf32>
  %all = scf.forall (%k) in (6) shared_outs(%out = %put) -> (tensor<6x?x10xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%k, 0, 0] [1, 1, 10] [1, 1, 1] : tensor<10xf32> into tensor<6x?x10xf32>
    }
  }
  return
}

func.func @regrouping(%cube: tensor<6x?x10xf32>, %unit: tensor<1x1xf32>, %n: index) {
  %flat = tensor.collapse_shape %cube [[0, 1], [2]] : tensor<6x?x10xf32> into tensor<?x10xf32>
  %tiled = tensor.expand_shape %flat [[0, 1], [2, 3]] output_shape [%n, 3, 2, 5] : tensor<?x10xf32> into tensor<?x3x2x5xf32>
  %scalar = tensor.collapse_shape %unit [] : tensor<1x1xf32> into tensor<f32>
  %again = tensor.expand_shape %scalar [] output_shape [1] : tensor<f32> into tensor<1xf32>
  return
}

func.func @padding(%image: tensor<3x5xf32>, %x: f32, %n: index) {
  %framed = tensor.pad %image low[1, 0] high[2, %n] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x5xf32> to tensor<6x?xf32>
  %copy = tensor.pad %image nofold low[0, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } {note} : tensor<3x5xf32> to tensor<3x5xf32>
  return
}

func.func @lookups(%table: tensor<100x8xf32>, %keys: tensor<7x1xi64>) {
  %rows = tensor.gather %table[%keys] gather_dims([0]) : (tensor<100x8xf32>, tensor<7x1xi64>) -> tensor<7x8xf32>
  %kept = tensor.gather %table[%keys] gather_dims([0]) unique : (tensor<100x8xf32>, tensor<7x1xi64>) -> tensor<7x1x8xf32>
  %back = tensor.scatter %rows into %table[%keys] scatter_dims([0]) unique : (tensor<7x8xf32>, tensor<100x8xf32>, tensor<7x1xi64>) -> tensor<100x8xf32>
  return
}
