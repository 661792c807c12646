// RUN: tests/round-trip %s

func.func @tensors(%values: tensor<?x3xf32>, %buffer: memref<?x3xf32>, %n: index) {
  %fresh = bufferization.alloc_tensor(%n) : tensor<?x3xf32>
  %copy = bufferization.alloc_tensor() copy(%values) {memory_space = 2 : i64} : tensor<?x3xf32>
  %hinted = bufferization.alloc_tensor() size_hint=%n : tensor<9xi8>
  %placed = bufferization.materialize_in_destination %values in %fresh : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
  bufferization.materialize_in_destination %values in restrict writable %buffer : (tensor<?x3xf32>, memref<?x3xf32>) -> ()
  bufferization.dealloc_tensor %copy : tensor<?x3xf32>
  return
}

func.func @conversions(%values: tensor<5xi32>, %any: memref<*xi32>) {
  %buffer = bufferization.to_buffer %values : tensor<5xi32> to memref<5xi32, strided<[?], offset: ?>>
  %shared = bufferization.to_buffer %values read_only {note} : tensor<5xi32> to memref<5xi32, 1>
  %back = bufferization.to_tensor %shared restrict writable : memref<5xi32, 1> to tensor<5xi32>
  %unranked = bufferization.to_tensor %any : memref<*xi32> to tensor<*xi32>
  return
}

func.func @ownership(%buffer: memref<5xi32>, %any: memref<*xi32>, %owned: i1) {
  %clone = bufferization.clone %buffer : memref<5xi32> to memref<5xi32>
  bufferization.dealloc (%clone : memref<5xi32>) if (%owned)
  %kept:2 = bufferization.dealloc (%buffer, %any : memref<5xi32>, memref<*xi32>) if (%owned, %owned) retain (%any, %buffer : memref<*xi32>, memref<5xi32>) {note}
  %alone = bufferization.dealloc retain (%any : memref<*xi32>)
  bufferization.dealloc
  return
}
