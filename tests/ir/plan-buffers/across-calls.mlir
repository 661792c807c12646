// RUN: bufd-opt %s --buffer-deallocation-pipeline --plan-buffers=across-calls >%t
// RUN: FileCheck %s <%t
// RUN: differential --file %t --no-leaks --values | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines
// RUN: tests/execute <%t | xargs | FileCheck %s --check-prefix=VALUES --match-full-lines
// RUN: differential --file %s --no-leaks --cut --passes 'plan-buffers{across-calls},buffer-deallocation-pipeline,plan-buffers{across-calls}'
// RUN: bufd-opt %t --stats-json=- -o /dev/null | jq -c '.functions[] | [.name, .allocations, .peak_bytes, .workspace_bytes]' | FileCheck %s --check-prefix=STATS
// RUN: bufd-opt %s --plan-buffers=across-calls --explain -o /dev/null 2>&1 | FileCheck %s --check-prefix=EXPLAIN

// Without the option, no signature changes.
// RUN: bufd-opt %s --plan-buffers=arena | not grep bufd.workspace

// The limit is on the caller's arena, which holds the callees' temporaries.
// RUN: not bufd-opt %s --plan-buffers='across-calls max-bytes=128' 2>&1 | FileCheck %s --check-prefix=LIMIT
// LIMIT: error: the arena of @entry needs 192 bytes, but max-bytes is 128

// VALUES: 9 12 4 5 5 6

// STATS: ["leaf",0,64,64]
// STATS: ["middle",0,128,128]
// STATS: ["entry",1,192,null]
// EXPLAIN: allocates 64 bytes (memref<64xi8>) in an argument, because it is an arena that holds 1 buffer [arena]

!m = memref<16xi32>

// CHECK-LABEL: func.func private @leaf(%arg0: i32, %arg1: memref<64xi8> {bufd.workspace = 64 : i64})
// CHECK-NOT: alloc
// CHECK: memref.view %arg1
func.func private @leaf(%x: i32) -> i32 {
  %c3 = arith.constant 3 : index
  %t = memref.alloc() {alignment = 64} : !m
  linalg.fill ins(%x : i32) outs(%t : !m)
  %v = memref.load %t[%c3] : !m
  %twice = arith.addi %v, %v : i32
  return %twice : i32
}

// Its own buffer is live across the call, so the two do not share bytes.
// CHECK-LABEL: func.func private @middle(%arg0: i32, %arg1: memref<128xi8> {bufd.workspace = 64 : i64})
// CHECK-NOT: alloc
// CHECK: call @leaf(%arg0, %view
func.func private @middle(%x: i32) -> i32 {
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i32
  %t = memref.alloc() : !m
  linalg.fill ins(%one : i32) outs(%t : !m)
  %a = func.call @leaf(%x) : (i32) -> i32
  %b = memref.load %t[%c3] : !m
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}

// CHECK-LABEL: func.func @entry(%arg0: i32)
// CHECK: memref.alloc() {alignment = 64 : i64{{.*}} : memref<192xi8>
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @entry(%x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %t = memref.alloc() : !m
  linalg.fill ins(%x : i32) outs(%t : !m)
  %a = func.call @middle(%x) : (i32) -> i32
  vector.print %a : i32
  scf.for %i = %c0 to %c2 step %c1 {
    %old = memref.load %t[%c0] : !m
    %b = func.call @leaf(%old) : (i32) -> i32
    %new = arith.subi %b, %x : i32
    memref.store %new, %t[%c0] : !m
  }
  %v = memref.load %t[%c0] : !m
  %c = func.call @leaf(%v) : (i32) -> i32
  %sum = arith.addi %c, %x : i32
  vector.print %sum : i32
  return
}

// CHECK-LABEL: func.func private @in_parallel(%arg0: i32) -> i32
// CHECK: memref.alloc
func.func private @in_parallel(%x: i32) -> i32 {
  %t = memref.alloc() : memref<i32>
  memref.store %x, %t[] : memref<i32>
  %v = memref.load %t[] : memref<i32>
  return %v : i32
}

// CHECK-LABEL: func.func private @addressed(%arg0: i32) -> i32
// CHECK: memref.alloc
func.func private @addressed(%x: i32) -> i32 {
  %five = arith.constant 5 : i32
  %t = memref.alloc() : memref<2xi32>
  %i = arith.index_cast %x : i32 to index
  linalg.fill ins(%five : i32) outs(%t : memref<2xi32>)
  %v = memref.load %t[%i] : memref<2xi32>
  return %v : i32
}

// CHECK-LABEL: func.func private @recursive(%arg0: i32) -> i32
// CHECK: memref.alloc
func.func private @recursive(%n: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %t = memref.alloc() : memref<i32>
  memref.store %n, %t[] : memref<i32>
  %more = arith.cmpi sgt, %n, %zero : i32
  %rest = scf.if %more -> i32 {
    %less = arith.subi %n, %one : i32
    %r = func.call @recursive(%less) : (i32) -> i32
    scf.yield %r : i32
  } else {
    scf.yield %zero : i32
  }
  %v = memref.load %t[] : memref<i32>
  %sum = arith.addi %v, %rest : i32
  return %sum : i32
}

// CHECK-LABEL: func.func @main()
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  func.call @entry(%four) : (i32) -> ()
  %out = memref.alloc() : memref<2xi32>
  scf.parallel (%i) = (%c0) to (%c2) step (%c1) {
    %r = func.call @in_parallel(%four) : (i32) -> i32
    memref.store %r, %out[%i] : memref<2xi32>
  }
  %p = memref.load %out[%c1] : memref<2xi32>
  vector.print %p : i32
  %f = func.constant @addressed : (i32) -> i32
  %a = func.call_indirect %f(%one) : (i32) -> i32
  vector.print %a : i32
  %b = func.call @addressed(%one) : (i32) -> i32
  vector.print %b : i32
  %r = func.call @recursive(%three) : (i32) -> i32
  vector.print %r : i32
  return
}
