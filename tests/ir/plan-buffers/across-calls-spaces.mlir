// A callee gets one workspace for each memory space, and its caller packs each into the arena there.
// RUN: bufd-opt %s --buffer-deallocation-pipeline --plan-buffers=across-calls >%t
// RUN: FileCheck %s <%t
// RUN: differential --file %t --no-leaks --values | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines
// RUN: bufd-opt %t --stats-json=- -o /dev/null | jq -c '[.functions[].peak_bytes]' | FileCheck %s --check-prefix=PEAKS

// VALUES: 9
// PEAKS: [48,48]

// CHECK-LABEL: func.func private @both
// CHECK-SAME: %arg1: memref<16xi8> {bufd.workspace = 16 : i64}, %arg2: memref<32xi8, 1> {bufd.workspace = 128 : i64})
func.func private @both(%x: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %near = memref.alloc() : memref<4xi32>
  %far = memref.alloc() {alignment = 128} : memref<8xi32, 1>
  memref.store %x, %near[%c1] : memref<4xi32>
  memref.store %x, %far[%c1] : memref<8xi32, 1>
  %a = memref.load %near[%c1] : memref<4xi32>
  %b = memref.load %far[%c1] : memref<8xi32, 1>
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}

// CHECK-LABEL: func.func @main
// CHECK: memref.alloc() {alignment = 16 : i64{{.*}} : memref<16xi8>
// CHECK: memref.alloc() {alignment = 128 : i64{{.*}} : memref<32xi8, 1>
// CHECK-NOT: memref.alloc
func.func @main() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %a = func.call @both(%two) : (i32) -> i32
  %b = func.call @both(%a) : (i32) -> i32
  %sum = arith.addi %b, %one : i32
  vector.print %sum : i32
  return
}
