// One kernel's result may be what the next is given.
// RUN: bufd-opt %s --outline-kernels | FileCheck %s
// RUN: differential --file %s --passes 'func.func(outline-kernels)'

memref.global "private" @data : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

// CHECK-LABEL: @main
// CHECK: %[[FIRST:.*]] = call @kernel_for(
// CHECK: %[[SECOND:.*]] = call @kernel_for_0(%[[FIRST]],
// CHECK: call @kernel_fill(%[[SECOND]],
func.func @main() {
  %zero = arith.constant 0 : i32
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %m = memref.get_global @data : memref<8xi32>
  %first = scf.for %i = %c0 to %c8 step %c1 iter_args(%sum = %zero) -> i32 {
    %x = memref.load %m[%i] : memref<8xi32>
    %next = arith.addi %sum, %x : i32
    scf.yield %next : i32
  }
  %second = scf.for %i = %c0 to %c8 step %c1 iter_args(%sum = %first) -> i32 {
    %x = memref.load %m[%i] : memref<8xi32>
    %next = arith.addi %sum, %x : i32
    scf.yield %next : i32
  }
  linalg.fill ins(%second : i32) outs(%m : memref<8xi32>)
  %last = memref.load %m[%c1] : memref<8xi32>
  vector.print %last : i32
  return
}
