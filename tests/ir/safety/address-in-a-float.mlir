// The bits of a float may be turned back into the address at any time.
// RUN: bufd-opt %s --buffer-deallocation-pipeline | FileCheck %s

// CHECK-LABEL: @boxed
// CHECK-NOT: memref.dealloc
func.func @boxed() -> f64 {
  %m = memref.alloc() : memref<4xi32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<4xi32> -> index
  %bits = arith.index_cast %address : index to i64
  %boxed = arith.bitcast %bits : i64 to f64
  return %boxed : f64
}

// CHECK-LABEL: @element
// CHECK: memref.dealloc
func.func @element(%k: i64) -> f64 {
  %m = memref.alloc() : memref<i64>
  memref.store %k, %m[] : memref<i64>
  %bits = memref.load %m[] : memref<i64>
  %float = arith.bitcast %bits : i64 to f64
  return %float : f64
}
