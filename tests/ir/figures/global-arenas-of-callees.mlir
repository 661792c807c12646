// Globals take room whether or not their function runs, so a caller needs the sum of them.
// RUN: bufd-opt %s --plan-buffers=arena-in=typed-globals --stats-json=- -o /dev/null | jq -r '.functions[] | "\(.name) \(.peak_bytes) \(.unproven)"' | FileCheck %s --match-full-lines
// RUN: not bufd-opt %s --plan-buffers=arena-in=typed-globals --max-peak-bytes=100 -o /dev/null 2>&1 | FileCheck %s --check-prefix=BUDGET

// BUDGET: @both holds 120 bytes at its peak, over the budget of 100

// CHECK: small 40 null
func.func private @small(%i: index, %x: i32) -> i32 {
  %t = memref.alloc() : memref<10xi32>
  memref.store %x, %t[%i] : memref<10xi32>
  %v = memref.load %t[%i] : memref<10xi32>
  return %v : i32
}

// CHECK: large 80 null
func.func private @large(%i: index, %x: i32) -> i32 {
  %t = memref.alloc() : memref<20xi32>
  memref.store %x, %t[%i] : memref<20xi32>
  %v = memref.load %t[%i] : memref<20xi32>
  return %v : i32
}

// CHECK: twice 40 null
func.func @twice(%i: index, %x: i32) -> i32 {
  %a = call @small(%i, %x) : (index, i32) -> i32
  %b = call @small(%i, %a) : (index, i32) -> i32
  return %b : i32
}

// CHECK: both 120 null
func.func @both(%i: index, %x: i32) -> i32 {
  %a = call @small(%i, %x) : (index, i32) -> i32
  %b = call @twice(%i, %a) : (index, i32) -> i32
  %c = call @large(%i, %b) : (index, i32) -> i32
  return %c : i32
}

// CHECK: even 120 null
func.func @even(%i: index, %x: i32, %more: i1) {
  %a = call @small(%i, %x) : (index, i32) -> i32
  scf.if %more {
    func.call @odd(%i, %a) : (index, i32) -> ()
  }
  return
}

// CHECK: odd 120 null
func.func @odd(%i: index, %x: i32) {
  %false = arith.constant false
  %a = call @large(%i, %x) : (index, i32) -> i32
  call @even(%i, %a, %false) : (index, i32, i1) -> ()
  return
}
