// The callee returns its bytes as numbers, and cannot know that its caller gets at the box again.
// RUN: bufd-opt %s --buffer-deallocation-pipeline | FileCheck %s

!m = memref<4xi32>
!bytes = memref<64xi8>

// CHECK-LABEL: @as_numbers
// CHECK-NOT: memref.dealloc %{{.*}} : memref<4xi32>
// CHECK: return
func.func private @as_numbers() -> memref<16xi32> {
  %c0 = arith.constant 0 : index
  %bytes = memref.alloc() : !bytes
  %box = memref.view %bytes[%c0][] : !bytes to memref<!m>
  %m = memref.alloc() : !m
  memref.store %m, %box[] : memref<!m>
  %numbers = memref.view %bytes[%c0][] : !bytes to memref<16xi32>
  return %numbers : memref<16xi32>
}

func.func @read() -> i32 {
  %numbers = call @as_numbers() : () -> memref<16xi32>
  %box = builtin.unrealized_conversion_cast %numbers : memref<16xi32> to memref<!m>
  %m = memref.load %box[] : memref<!m>
  %x = affine.load %m[0] : !m
  return %x : i32
}
