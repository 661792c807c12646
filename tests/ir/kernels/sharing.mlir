// RUN: bufd-opt %s --outline-kernels --split-input-file | FileCheck %s
// RUN: bufd-opt %s --outline-kernels --split-input-file >%t; bufd-opt %t --outline-kernels --split-input-file | diff - %t
// RUN: mlir-opt %t --split-input-file

// Offsets and values that differ become arguments, and strides that agree stay.
// CHECK: func.func private @kernel_fill(%{{.*}}: f32, %{{.*}}: memref<2x8xf32, strided<[8, 1], offset: ?>>) attributes {bufd.kernel, llvm.linkage = #llvm.linkage<internal>, no_inline, passthrough = ["noinline"]}
// CHECK-NOT: private
// CHECK-LABEL: @halves
// CHECK-COUNT-2: call @kernel_fill(
func.func @halves(%m: memref<4x8xf32>) {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %top = memref.subview %m[0, 0] [2, 8] [1, 1] : memref<4x8xf32> to memref<2x8xf32, strided<[8, 1]>>
  %bottom = memref.subview %m[2, 0] [2, 8] [1, 1] : memref<4x8xf32> to memref<2x8xf32, strided<[8, 1], offset: 16>>
  linalg.fill ins(%zero : f32) outs(%top : memref<2x8xf32, strided<[8, 1]>>)
  linalg.fill ins(%one : f32) outs(%bottom : memref<2x8xf32, strided<[8, 1], offset: 16>>)
  return
}

// -----

// Only views that lie apart are said to, and arguments may be each other.
// CHECK-LABEL: private @kernel_exp(
// CHECK-NEXT: memref.distinct_objects
// CHECK-LABEL: private @kernel_exp_0(
// CHECK-NEXT: linalg.exp
// CHECK-LABEL: @overlaps
// CHECK: call @kernel_exp(
// CHECK-NEXT: call @kernel_exp_0(
// CHECK-NEXT: call @kernel_exp_0(
// CHECK-NEXT: call @kernel_exp(
func.func @overlaps(%x: memref<8xf32>, %y: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c28 = arith.constant 28 : index
  %c32 = arith.constant 32 : index
  %arena = memref.alloc() : memref<64xi8>
  %a = memref.view %arena[%c0][] : memref<64xi8> to memref<8xf32>
  %near = memref.view %arena[%c28][] : memref<64xi8> to memref<8xf32>
  %far = memref.view %arena[%c32][] : memref<64xi8> to memref<8xf32>
  linalg.exp ins(%a : memref<8xf32>) outs(%far : memref<8xf32>)
  linalg.exp ins(%a : memref<8xf32>) outs(%near : memref<8xf32>)
  linalg.exp ins(%x : memref<8xf32>) outs(%y : memref<8xf32>)
  linalg.exp ins(%far : memref<8xf32>) outs(%y : memref<8xf32>)
  memref.dealloc %arena : memref<64xi8>
  return
}

// -----

// CHECK-LABEL: private @kernel_for(%arg0: memref<8xf32>) -> f32
// CHECK-LABEL: private @kernel_fill(%arg0: memref<8xf32>)
// CHECK-LABEL: @stays
// CHECK: linalg.copy
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: call @kernel_for
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: call @kernel_fill
func.func @stays(%x: memref<8xf32>, %y: memref<8xf32>, %small: memref<2xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  linalg.copy ins(%x : memref<8xf32>) outs(%y : memref<8xf32>)
  linalg.fill ins(%zero : f32) outs(%small : memref<2xf32>)
  %sum = scf.for %i = %c0 to %c8 step %c1 iter_args(%partial = %zero) -> f32 {
    %element = memref.load %x[%i] : memref<8xf32>
    %next = arith.addf %partial, %element : f32
    scf.yield %next : f32
  }
  scf.for %i = %c0 to %c8 step %c1 {
    %fresh = memref.alloc() : memref<8xf32>
    linalg.fill ins(%zero : f32) outs(%fresh : memref<8xf32>)
    memref.copy %fresh, %y : memref<8xf32> to memref<8xf32>
    memref.dealloc %fresh : memref<8xf32>
  }
  return %sum : f32
}
