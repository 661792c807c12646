// Unknown code gets @consume by calling @pick, and may pass it any buffer. So it frees a copy.
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s

func.func private @register(() -> ((memref<4xi32>) -> ()))

// CHECK-LABEL: func.func private @consume
// CHECK: %[[COPY:.*]] = memref.alloc
// CHECK: memref.dealloc %[[COPY]]
func.func private @consume(%m: memref<4xi32>) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

func.func private @pick() -> ((memref<4xi32>) -> ()) {
  %f = func.constant @consume : (memref<4xi32>) -> ()
  return %f : (memref<4xi32>) -> ()
}

func.func @start() {
  %f = func.constant @pick : () -> ((memref<4xi32>) -> ())
  call @register(%f) : (() -> ((memref<4xi32>) -> ())) -> ()
  return
}
