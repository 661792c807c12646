// RUN: bufd-opt %s --dialect-file=tests/ir/safety/effects.json --allow-unregistered-dialect --buffer-results-to-out-params --plan-buffers --promote-buffers-to-stack | FileCheck %s

!m = memref<4xi32>

// The loop keeps its own operand when it stops carrying a buffer.
// CHECK-LABEL: @own_operand
// CHECK: "fx.until"(%arg0) (
func.func @own_operand(%limit: !m, %a: !m, %i: index) -> i32 {
  %r = "fx.until"(%limit, %a) ({
  ^bb0(%x: !m):
    "fx.yield"(%x) : (!m) -> ()
  }, {
  ^bb0(%x: !m):
    "fx.yield"(%x) : (!m) -> ()
  }) : (!m, !m) -> !m
  %x = memref.load %r[%i] : !m
  return %x : i32
}

func.func private @rounded(%n: index) -> memref<?xi32> {
  %size = "fx.round_up"(%n) {multiple = 64} : (index) -> index
  %a = memref.alloc(%size) : memref<?xi32>
  return %a : memref<?xi32>
}

// CHECK-LABEL: @size_with_attribute
// CHECK-NEXT: "fx.round_up"(%arg0) {multiple = 64 : i64}
func.func @size_with_attribute(%n: index) -> i32 {
  %a = call @rounded(%n) : (index) -> memref<?xi32>
  %x = memref.load %a[%n] : memref<?xi32>
  return %x : i32
}

// CHECK-LABEL: @bytes_as_vectors
// CHECK: memref.alloca() {alignment = 16 : i64} : memref<16xi8>
func.func @bytes_as_vectors(%i: index) -> vector<4xi32> {
  %c0 = arith.constant 0 : index
  %bytes = memref.alloc() : memref<16xi8>
  %view = memref.view %bytes[%c0][] : memref<16xi8> to memref<1xvector<4xi32>>
  %x = memref.load %view[%i] : memref<1xvector<4xi32>>
  return %x : vector<4xi32>
}
