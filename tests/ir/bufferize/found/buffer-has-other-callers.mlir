// A function frees its argument only if every caller gives the buffer up. That includes a call in
// an op that is no function, and an unknown op that names the function.
// RUN: bufd-opt %s --allow-unregistered-dialect --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s

// CHECK-LABEL: func.func private @on_the_stack
// CHECK-NEXT: %[[COPY:.*]] = memref.alloc
// CHECK: memref.dealloc %[[COPY]]
func.func private @on_the_stack(%m: memref<4xi32>) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

// CHECK-LABEL: func.func private @named
// CHECK-NEXT: %[[COPY:.*]] = memref.alloc
// CHECK: memref.dealloc %[[COPY]]
func.func private @named(%m: memref<4xi32>) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

// CHECK-LABEL: func.func private @given_up
// CHECK-SAME: (%[[M:.*]]: memref<4xi32>)
// CHECK-NEXT: memref.dealloc %[[M]]
func.func private @given_up(%m: memref<4xi32>) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

"async.func"() <{function_type = () -> !async.token, sym_name = "task"}> ({
  %stack = memref.alloca() : memref<4xi32>
  func.call @on_the_stack(%stack) : (memref<4xi32>) -> ()
  %heap = memref.alloc() : memref<4xi32>
  func.call @given_up(%heap) : (memref<4xi32>) -> ()
  "async.return"() : () -> ()
}) : () -> ()

func.func @launch() {
  %stack = memref.alloca() : memref<4xi32>
  "runtime.launch"(%stack) {stages = [@named]} : (memref<4xi32>) -> ()
  return
}
