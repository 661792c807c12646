// cse and folds make the destination a tensor that is still needed, so it gets a new buffer.
// RUN: differential --file %s | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --passes 'cse,eliminate-empty-tensors,one-shot-bufferize{bufferize-function-boundaries}' | grep ' 0 failed, 0 refused'
// RUN: differential --file %s --values | xargs | grep -x '7 1 7 1 7 1'

!t = tensor<4xi32>

func.func private @print(%t: !t) {
  %c1 = arith.constant 1 : index
  %x = tensor.extract %t[%c1] : !t
  vector.print %x : i32
  return
}

func.func private @equal_fills(%new: !t, %k: i32, %whole: tensor<8xi32>) {
  %e = tensor.empty() : !t
  %a = linalg.fill ins(%k : i32) outs(%e : !t) -> !t
  %b = linalg.fill ins(%k : i32) outs(%e : !t) -> !t
  %r = bufferization.materialize_in_destination %new in %a : (!t, !t) -> !t
  %w = tensor.insert_slice %r into %whole[0] [4] [1] : !t into tensor<8xi32>
  %s = tensor.extract_slice %w[0] [4] [1] : tensor<8xi32> to !t
  call @print(%s) : (!t) -> ()
  call @print(%b) : (!t) -> ()
  return
}

func.func private @round_trip(%new: !t, %k: i32) {
  %t = tensor.splat %k : !t
  %m = bufferization.to_buffer %t : !t to memref<4xi32>
  %d = bufferization.to_tensor %m restrict writable : memref<4xi32> to !t
  %r = bufferization.materialize_in_destination %new in %d : (!t, !t) -> !t
  call @print(%r) : (!t) -> ()
  call @print(%t) : (!t) -> ()
  return
}

func.func private @slice_put_back(%new: !t, %k: i32) {
  %t = tensor.splat %k : !t
  %s = tensor.extract_slice %t[0] [2] [1] : !t to tensor<2xi32>
  %d = tensor.insert_slice %s into %t[0] [2] [1] : tensor<2xi32> into !t
  %r = bufferization.materialize_in_destination %new in %d : (!t, !t) -> !t
  call @print(%r) : (!t) -> ()
  call @print(%t) : (!t) -> ()
  return
}

func.func @main() {
  %k1 = arith.constant 1 : i32
  %new = arith.constant dense<7> : !t
  %whole = arith.constant dense<0> : tensor<8xi32>
  call @equal_fills(%new, %k1, %whole) : (!t, i32, tensor<8xi32>) -> ()
  call @round_trip(%new, %k1) : (!t, i32) -> ()
  call @slice_put_back(%new, %k1) : (!t, i32) -> ()
  return
}
