// The slice has room for only one element, so the inserted tensor cannot be computed in it.
// RUN: differential --file %s --passes eliminate-empty-tensors,one-shot-bufferize | grep '0 failed, 0 refused'
// RUN: differential --file %s --passes one-shot-bufferize,plan-buffers | grep '0 failed, 0 refused'

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %whole = tensor.splat %c1 : tensor<2xindex>
  %empty = tensor.empty() : tensor<2xindex>
  %counted = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%empty : tensor<2xindex>) {
  ^bb0(%unused: index):
    %i = linalg.index 0 : index
    linalg.yield %i : index
  } -> tensor<2xindex>
  %first = tensor.extract %counted[%c0] : tensor<2xindex>
  vector.print %first : index
  %inserted = tensor.insert_slice %counted into %whole[0] [2] [%c0] : tensor<2xindex> into tensor<2xindex>
  %untouched = tensor.extract %inserted[%c1] : tensor<2xindex>
  vector.print %untouched : index
  return
}
