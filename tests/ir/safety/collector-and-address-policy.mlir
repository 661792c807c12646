// Two ops need not give one allocation the same address, so the pool keeps the buffer's own type. With
// a view of another rank there is no collector.
// RUN: bufd-opt %s --dialect-file=tests/ir/safety/addresses-by-rank.json --allow-unregistered-dialect --split-input-file --buffer-deallocation-pipeline | FileCheck %s

// CHECK: @collector_pool : memref<memref<?xmemref<8xi32>>>
memref.global "private" @latest : memref<memref<8xi32>> = uninitialized

func.func @update() {
  %latest = memref.get_global @latest : memref<memref<8xi32>>
  %m = memref.alloc() : memref<8xi32>
  memref.store %m, %latest[] : memref<memref<8xi32>>
  return
}

// -----

// CHECK: // -----
// CHECK-NOT: collector
memref.global "private" @latest : memref<memref<8xi32>> = uninitialized

func.func @update() {
  %latest = memref.get_global @latest : memref<memref<8xi32>>
  %m = memref.alloc() : memref<2x4xi32>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x4xi32> into memref<8xi32>
  memref.store %flat, %latest[] : memref<memref<8xi32>>
  return
}
