// Each module has a buffer that is still in use after its global has let go of it, under a name that
// no scan could find. No collector may free it.
// RUN: bufd-opt %s --split-input-file --allow-unregistered-dialect --buffer-deallocation-pipeline | FileCheck %s --implicit-check-not=collector

memref.global "private" @latest : memref<memref<8xi8>> = uninitialized

func.func @update() {
  %latest = memref.get_global @latest : memref<memref<8xi8>>
  %m = memref.alloc() : memref<8xi8>
  memref.store %m, %latest[] : memref<memref<8xi8>>
  return
}

memref.global @shared : memref<memref<8xi8>> = uninitialized

// CHECK: @to_a_public_global
func.func @to_a_public_global() {
  %latest = memref.get_global @latest : memref<memref<8xi8>>
  %m = memref.load %latest[] : memref<memref<8xi8>>
  %shared = memref.get_global @shared : memref<memref<8xi8>>
  memref.store %m, %shared[] : memref<memref<8xi8>>
  return
}

// -----

memref.global "private" @latest : memref<memref<8xi8>> = uninitialized

func.func @update() {
  %latest = memref.get_global @latest : memref<memref<8xi8>>
  %m = memref.alloc() : memref<8xi8>
  memref.store %m, %latest[] : memref<memref<8xi8>>
  return
}

// CHECK: @as_a_tensor
func.func @as_a_tensor() -> tensor<8xi8> {
  %latest = memref.get_global @latest : memref<memref<8xi8>>
  %m = memref.load %latest[] : memref<memref<8xi8>>
  %t = bufferization.to_tensor %m restrict : memref<8xi8> to tensor<8xi8>
  return %t : tensor<8xi8>
}

// -----

memref.global "private" @latest : memref<memref<8xi8>> = uninitialized

func.func @update() {
  %latest = memref.get_global @latest : memref<memref<8xi8>>
  %m = memref.alloc() : memref<8xi8>
  memref.store %m, %latest[] : memref<memref<8xi8>>
  return
}

// CHECK: @to_a_task
func.func @to_a_task(%x: i8) {
  %latest = memref.get_global @latest : memref<memref<8xi8>>
  %m = memref.load %latest[] : memref<memref<8xi8>>
  "omp.task"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    affine.store %x, %m[0] : memref<8xi8>
    "omp.terminator"() : () -> ()
  }) : () -> ()
  return
}

// -----

memref.global "private" @latest : memref<memref<8xi8>> = uninitialized

func.func @update() {
  %latest = memref.get_global @latest : memref<memref<8xi8>>
  %m = memref.alloc() : memref<8xi8>
  memref.store %m, %latest[] : memref<memref<8xi8>>
  return
}

// CHECK: @inside_a_task
func.func @inside_a_task(%x: i8) {
  "omp.task"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    %latest = memref.get_global @latest : memref<memref<8xi8>>
    %m = memref.load %latest[] : memref<memref<8xi8>>
    affine.store %x, %m[0] : memref<8xi8>
    "omp.terminator"() : () -> ()
  }) : () -> ()
  return
}

// -----

memref.global "private" @latest : memref<memref<8xi8>> = uninitialized

func.func @update() {
  %latest = memref.get_global @latest : memref<memref<8xi8>>
  %m = memref.alloc() : memref<8xi8>
  memref.store %m, %latest[] : memref<memref<8xi8>>
  return
}

// CHECK: "other.table"
"other.table"() {entry = @latest} : () -> ()

// -----

memref.global "private" @latest : memref<memref<8xi8>> = uninitialized

func.func @update() {
  %latest = memref.get_global @latest : memref<memref<8xi8>>
  %m = memref.alloc() : memref<8xi8>
  memref.store %m, %latest[] : memref<memref<8xi8>>
  return
}

// CHECK: @in_a_box_of_a_task
func.func @in_a_box_of_a_task() {
  "omp.task"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0>}> ({
    %box = memref.alloca() : memref<memref<8xi8>>
    func.call @lend(%box) : (memref<memref<8xi8>>) -> ()
    "omp.terminator"() : () -> ()
  }) : () -> ()
  return
}

func.func private @lend(%box: memref<memref<8xi8>>) {
  %latest = memref.get_global @latest : memref<memref<8xi8>>
  memref.copy %latest, %box : memref<memref<8xi8>> to memref<memref<8xi8>>
  return
}

// -----

memref.global "private" @bytes : memref<memref<64xi8>> = uninitialized

// CHECK: @in_bytes
func.func @in_bytes() {
  %c0 = arith.constant 0 : index
  %global = memref.get_global @bytes : memref<memref<64xi8>>
  %bytes = memref.load %global[] : memref<memref<64xi8>>
  %box = memref.view %bytes[%c0][] : memref<64xi8> to memref<memref<8xi8>>
  %m = memref.alloc() : memref<8xi8>
  memref.store %m, %box[] : memref<memref<8xi8>>
  return
}

// -----

memref.global "private" @latest : memref<memref<8xi8>> = uninitialized

func.func @update() {
  %latest = memref.get_global @latest : memref<memref<8xi8>>
  %m = memref.alloc() : memref<8xi8>
  memref.store %m, %latest[] : memref<memref<8xi8>>
  return
}

// CHECK: @among_unset_bytes
func.func @among_unset_bytes() {
  %c0 = arith.constant 0 : index
  %latest = memref.get_global @latest : memref<memref<8xi8>>
  %bytes = memref.alloca() : memref<64xi8>
  %box = memref.view %bytes[%c0][] : memref<64xi8> to memref<memref<8xi8>>
  memref.copy %box, %latest : memref<memref<8xi8>> to memref<memref<8xi8>>
  return
}
