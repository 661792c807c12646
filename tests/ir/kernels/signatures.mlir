// An inferred layout depends on what is written in place, which folding and converting could change.
// RUN: diff <(bufd-opt %s --outline-and-bufferize | grep 'func.func @' | sed 's/ attributes.*/ {/') <(mlir-opt %s --one-shot-bufferize=bufferize-function-boundaries | grep 'func.func @')

!t = tensor<4x4xi32>

func.func @in_argument(%a: !t, %b: !t) -> !t {
  %t = linalg.transpose ins(%a : !t) outs(%b : !t) permutation = [1, 0]
  %r = linalg.add ins(%t, %a : !t, !t) outs(%t : !t) -> !t
  return %r : !t
}

func.func @in_slice(%a: !t) -> !t {
  %whole = tensor.empty() : tensor<8x8xi32>
  %b = tensor.extract_slice %whole[1, 1] [4, 4] [1, 1] : tensor<8x8xi32> to !t
  %t = linalg.transpose ins(%a : !t) outs(%b : !t) permutation = [1, 0]
  %r = linalg.add ins(%t, %a : !t, !t) outs(%t : !t) -> !t
  return %r : !t
}

func.func @conflict(%a: !t, %b: !t) -> (!t, !t) {
  %e = tensor.empty() : !t
  %r = linalg.add ins(%a, %a : !t, !t) outs(%b : !t) -> !t
  %t = linalg.transpose ins(%a : !t) outs(%b : !t) permutation = [1, 0]
  %s = linalg.add ins(%t, %a : !t, !t) outs(%e : !t) -> !t
  return %r, %s : !t, !t
}

func.func @choice(%p: i1, %a: !t) -> !t {
  %ones = arith.constant dense<1> : !t
  %r = arith.select %p, %ones, %a : !t
  return %r : !t
}
