// Unknown code has kept the buffer that a callee returns, so freeing its tensor frees a copy.
// RUN: differential --file %s
// RUN: bufd-opt %s --one-shot-bufferize=bufferize-function-boundaries >%t
// RUN: differential --file %t --values | xargs | FileCheck %s
// CHECK: 20

func.func private @extern_keep(memref<4xi32>)
func.func private @extern_write(i32)
func.func private @extern_read() -> i32

func.func private @make() -> memref<4xi32> {
  %m = memref.alloc() : memref<4xi32>
  call @extern_keep(%m) : (memref<4xi32>) -> ()
  return %m : memref<4xi32>
}

func.func @main() {
  %five = arith.constant 5 : i32
  %m = call @make() : () -> memref<4xi32>
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  bufferization.dealloc_tensor %t : tensor<4xi32>
  call @extern_write(%five) : (i32) -> ()
  %sum = call @extern_read() : () -> i32
  vector.print %sum : i32
  return
}
