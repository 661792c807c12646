// Slices keep their offsets, and merged nodes their meaning, before and after bufferization.
// RUN: bufd-opt %s --func-outline-computation-leaf="named-ops dedupe keep-name" --one-shot-bufferize=bufferize-function-boundaries | tests/execute | FileCheck %s --match-full-lines
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries --func-outline-computation-leaf="named-ops dedupe keep-name" | tests/execute | FileCheck %s --match-full-lines
// RUN: bufd-opt %s --func-outline-computation-leaf="named-ops dedupe keep-name" --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map" --buffer-results-to-out-params="hoist-static-allocs modify-public-functions" | tests/execute | FileCheck %s --match-full-lines
!t = tensor<6xi32>
!h = tensor<2xi32>

func.func private @update(%t: !t, %at: index) -> !t {
  %a = tensor.extract_slice %t[1] [2] [1] : !t to !h
  %b = tensor.extract_slice %t[%at] [2] [2] : !t to !h
  %c = tensor.extract_slice %t[4] [2] [1] : !t to !h
  %empty = tensor.empty() : !h
  %ab = linalg.add ins(%a, %b : !h, !h) outs(%empty : !h) -> !h
  %cb = linalg.add ins(%c, %b : !h, !h) outs(%empty : !h) -> !h
  %x = linalg.sub ins(%cb, %ab : !h, !h) outs(%empty : !h) -> !h
  %y = linalg.sub ins(%x, %ab : !h, !h) outs(%empty : !h) -> !h
  %z = linalg.mul ins(%y, %c : !h, !h) outs(%c : !h) -> !h
  %r = tensor.insert_slice %z into %t[4] [2] [1] : !h into !t
  return %r : !t
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %pad = arith.constant 0 : i32
  %t = arith.constant dense<[1, 2, 3, 5, 8, 13]> : !t
  %r = call @update(%t, %c3) : (!t, index) -> !t
  %v = vector.transfer_read %r[%c0], %pad : !t, vector<6xi32>
  // CHECK: ( 1, 2, 3, 5, -8, -78 )
  vector.print %v : vector<6xi32>
  return
}
