// RUN: for layout in infer identity fully-dynamic; do option=function-boundary-type-conversion=$layout-layout-map; diff <(bufd-opt %s --outline-and-bufferize=$option | grep -o 'func.func @.*) -> [^{]*' | sed 's/ attributes//') <(bufd-opt %s --convert-elementwise-to-linalg --one-shot-bufferize="bufferize-function-boundaries $option" | grep -o 'func.func @.*) -> [^{]*') || exit; done
// RUN: bufd-opt %s --outline-and-bufferize | FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=memref.alloc
// RUN: bufd-opt %s --func-outline-computation-leaf='named-ops keep-name root-attr=' | sed 's/func.func @\(.*_node\)/func.func private @\1/' | bufd-opt --outline-and-bufferize | FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=memref.alloc
// RUN: not bufd-opt %s --outline-and-bufferize=max-bytes=100 2>%t; grep 'error: .*100' %t

!t = tensor<8x8xf32>

func.func private @layer(%x: !t, %w: !t) -> !t {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !t
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !t) -> !t
  %product = linalg.matmul ins(%x, %w : !t, !t) outs(%zeros : !t) -> !t
  %active = math.tanh %product : !t
  return %active : !t
}

// One arena, and the result.
// CHECK-LABEL: func.func @model
// CHECK-COUNT-2: memref.alloc
func.func @model(%x: !t, %w: !t) -> !t {
  %a = call @layer(%x, %w) : (!t, !t) -> !t
  %b = call @layer(%a, %w) : (!t, !t) -> !t
  %c = call @layer(%b, %w) : (!t, !t) -> !t
  return %c : !t
}
