// One call gives tensors in both halves of an allocation. Its function returns them, and freeing one
// must leave the other.
// RUN: differential --file %s
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// CHECK: 1 2 3 4

func.func private @halves(%first: i32, %second: i32) -> (memref<4xi32>, memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %bytes = memref.alloc() : memref<32xi8>
  %a = memref.view %bytes[%c0][] : memref<32xi8> to memref<4xi32>
  %b = memref.view %bytes[%c16][] : memref<32xi8> to memref<4xi32>
  linalg.fill ins(%first : i32) outs(%a : memref<4xi32>)
  linalg.fill ins(%second : i32) outs(%b : memref<4xi32>)
  return %a, %b : memref<4xi32>, memref<4xi32>
}

func.func private @convert_writable(%a: memref<4xi32>, %b: memref<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %s = bufferization.to_tensor %a restrict writable : memref<4xi32> to tensor<4xi32>
  %t = bufferization.to_tensor %b restrict writable : memref<4xi32> to tensor<4xi32>
  return %s, %t : tensor<4xi32>, tensor<4xi32>
}

func.func private @make_writable() -> (tensor<4xi32>, tensor<4xi32>) {
  %x = arith.constant 1 : i32
  %y = arith.constant 2 : i32
  %a, %b = call @halves(%x, %y) : (i32, i32) -> (memref<4xi32>, memref<4xi32>)
  %s, %t = call @convert_writable(%a, %b) : (memref<4xi32>, memref<4xi32>) -> (tensor<4xi32>, tensor<4xi32>)
  return %s, %t : tensor<4xi32>, tensor<4xi32>
}

func.func private @convert_read_only(%a: memref<4xi32>, %b: memref<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %s = bufferization.to_tensor %a restrict writable : memref<4xi32> to tensor<4xi32>
  %t = bufferization.to_tensor %b restrict : memref<4xi32> to tensor<4xi32>
  return %s, %t : tensor<4xi32>, tensor<4xi32>
}

func.func private @make_read_only() -> (tensor<4xi32>, tensor<4xi32>) {
  %x = arith.constant 3 : i32
  %y = arith.constant 4 : i32
  %a, %b = call @halves(%x, %y) : (i32, i32) -> (memref<4xi32>, memref<4xi32>)
  %s, %t = call @convert_read_only(%a, %b) : (memref<4xi32>, memref<4xi32>) -> (tensor<4xi32>, tensor<4xi32>)
  return %s, %t : tensor<4xi32>, tensor<4xi32>
}

func.func private @consume(%t: tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %x = tensor.extract %t[%c0] : tensor<4xi32>
  vector.print %x : i32
  bufferization.dealloc_tensor %t : tensor<4xi32>
  return
}

func.func @main() {
  %a, %b = call @make_writable() : () -> (tensor<4xi32>, tensor<4xi32>)
  call @consume(%a) : (tensor<4xi32>) -> ()
  call @consume(%b) : (tensor<4xi32>) -> ()
  %c, %d = call @make_read_only() : () -> (tensor<4xi32>, tensor<4xi32>)
  call @consume(%c) : (tensor<4xi32>) -> ()
  call @consume(%d) : (tensor<4xi32>) -> ()
  return
}
