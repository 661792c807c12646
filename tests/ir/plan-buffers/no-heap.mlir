// RUN: bufd-opt %s --buffer-deallocation-pipeline --plan-buffers=arena-in=global >%t.global
// RUN: bufd-opt %s --buffer-deallocation-pipeline --plan-buffers=arena-in=argument >%t.argument
// RUN: bufd-opt %s --buffer-deallocation-pipeline --plan-buffers=arena-in=typed-globals >%t.typed
// RUN: FileCheck %s --check-prefix=GLOBAL --implicit-check-not=memref.alloc --implicit-check-not=memref.dealloc <%t.global
// RUN: FileCheck %s --check-prefix=ARGUMENT --implicit-check-not=memref.alloc --implicit-check-not=memref.global <%t.argument
// RUN: FileCheck %s --check-prefix=TYPED --implicit-check-not=memref.alloc --implicit-check-not=memref.view <%t.typed
// RUN: for form in global argument typed; do differential --file %t.$form --no-leaks --values | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines || exit 1; done
// RUN: for form in global typed; do tests/execute <%t.$form | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines || exit 1; done
// RUN: for form in global argument typed; do bufd-opt %t.$form --stats-json=- -o /dev/null | jq -c '[.functions[] | [.allocations, .peak_bytes, .global_bytes, .workspace_bytes]]'; done | FileCheck %s --check-prefix=STATS
// RUN: bufd-opt %t.global --stats --explain --report=%t.html -o /dev/null 2>&1 | FileCheck %s --check-prefix=TABLE
// RUN: FileCheck %s --check-prefix=REPORT <%t.html

// Typed globals are the form that lowers through EmitC.
// RUN: grep -v vector.print %t.typed | mlir-opt --convert-to-emitc --reconcile-unrealized-casts | mlir-translate --mlir-to-cpp | FileCheck %s --check-prefix=C

// VALUES: 6 5

// GLOBAL: func.func private @twice(%arg0: i32, %arg1: memref<16xi8> {bufd.workspace = 16 : i64})
// GLOBAL: memref.global "private" @main_arena : memref<32xi8> = uninitialized {alignment = 16 : i64, bufd.arena}
// GLOBAL: func.func @main()

// ARGUMENT: func.func @main(%arg0: memref<32xi8> {bufd.workspace = 16 : i64})

// TYPED: memref.global "private" @twice_arena : memref<4xi32> = uninitialized {bufd.arena}
// TYPED: func.func private @twice(%arg0: i32)
// TYPED: memref.global "private" @main_arena : memref<4xi32>
// TYPED-NEXT: func.func @main()

// STATS: {{\[\[}}0,16,null,16],[0,32,32,null]]
// STATS: {{\[\[}}0,16,null,16],[0,32,null,32]]
// STATS: {{\[\[}}0,16,16,null],[0,32,16,null]]

// TABLE: allocates 32 bytes (memref<32xi8>) in a global, because it is an arena that holds 3 buffers
// TABLE: peak bytes  lower bound  in globals  workspace  function
// TABLE: 16 16 0 16 @twice
// TABLE: 32 32 32 0 @main

// REPORT: 32 bytes in globals
// REPORT: Offsets in a global arena of

// C: static int32_t main_arena[4];

!m = memref<4xi32>

func.func private @twice(%x: i32) -> i32 {
  %c1 = arith.constant 1 : index
  %t = memref.alloc() : !m
  memref.store %x, %t[%c1] : !m
  %v = memref.load %t[%c1] : !m
  %sum = arith.addi %v, %v : i32
  return %sum : i32
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %four = arith.constant 4 : i32
  %five = arith.constant 5 : i32
  %a = memref.alloc() : !m
  memref.store %four, %a[%c1] : !m
  %two = func.call @twice(%one) : (i32) -> i32
  %v = memref.load %a[%c1] : !m
  %sum = arith.addi %v, %two : i32
  vector.print %sum : i32
  %b = memref.alloc() : !m
  memref.store %five, %b[%c1] : !m
  %w = memref.load %b[%c1] : !m
  vector.print %w : i32
  return
}
