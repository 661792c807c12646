// Remarks describe the module that comes out, whichever pass made or removed an op.
// RUN: remarks() { bufd-opt %s --explain "$@" 2>&1 > /dev/null | grep ': remark: '; }; declare -f remarks > %t.sh
// RUN: . %t.sh; remarks --one-shot-bufferize='bufferize-function-boundaries copy-before-write' | FileCheck %s --check-prefix=UNANALYZED
// RUN: . %t.sh; remarks --one-shot-bufferize=bufferize-function-boundaries --buffer-deallocation-pipeline | FileCheck %s --check-prefix=FREED
// RUN: . %t.sh; remarks --one-shot-bufferize='bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map' --buffer-results-to-out-params=modify-public-functions | FileCheck %s --check-prefix=OUT
// RUN: . %t.sh; remarks --one-shot-bufferize=bufferize-function-boundaries --promote-buffers-to-stack | FileCheck %s --check-prefix=STACK
// RUN: . %t.sh; remarks --one-shot-bufferize=bufferize-function-boundaries --symbol-dce | FileCheck %s --check-prefix=ERASED

// UNANALYZED: :[[#@LINE+5]]:8: remark: copies {{.*}} 'tensor.insert' writes operand #1, and copy-before-write turns the analysis off [copy-before-write]
// FREED: :[[#@LINE+5]]:3: remark: allocates 16 bytes {{.*}} [returned]
// FREED-NEXT: :[[#@LINE+4]]:3: remark: copies 16 bytes {{.*}} the function does not own this one [returned]
// OUT: :[[#@LINE+3]]:3: remark: copies 16 bytes {{.*}} result #0 is not computed in the buffer that the caller provides [out-param]
func.func @update(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %r = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %r : tensor<4xf32>
}

// OUT: :[[#@LINE+2]]:8: remark: allocates 16 bytes {{.*}} the caller provides the buffer for result #0 [out-param]
func.func @caller(%t: tensor<4xf32>, %x: f32, %i: index) -> f32 {
  %r = call @update(%t, %x, %i) : (tensor<4xf32>, f32, index) -> tensor<4xf32>
  %e = tensor.extract %r[%i] : tensor<4xf32>
  return %e : f32
}

// STACK: :[[#@LINE+5]]:8: remark: allocates 8 bytes (memref<2xf32>) on the stack, because 'tensor.from_elements' makes a new tensor
// ERASED-NOT: 8 bytes
// ERASED: allocates 4 bytes
// ERASED-NOT: 8 bytes
func.func private @unused(%x: f32, %i: index) -> f32 {
  %t = tensor.from_elements %x, %x : tensor<2xf32>
  %e = tensor.extract %t[%i] : tensor<2xf32>
  return %e : f32
}

func.func @used(%x: f32) -> tensor<1xf32> {
  %t = tensor.from_elements %x : tensor<1xf32>
  return %t : tensor<1xf32>
}
