// Each loop that is made to copy back can make another allocate. Seven in a row are all found.
// RUN: python3 tests/ir/bufferize/deep-loops.py 7 >%t && differential --file %t
// RUN: bufd-opt %t --one-shot-bufferize 2>&1 | FileCheck %s --implicit-check-not=warning:
// CHECK: scf.for
// CHECK-NOT: memref.alloc
// RUN: test "$(bufd-opt %t --one-shot-bufferize | grep -c memref.copy)" = 14

// The eighth goes on allocating, and the job says why.
// RUN: python3 tests/ir/bufferize/deep-loops.py 8 >%t && differential --file %t
// RUN: bufd-opt %t --one-shot-bufferize --explain 2>&1 >/dev/null | FileCheck %s --check-prefix=BOUND
// BOUND: warning: {{.*}} may allocate in each iteration [analysis-limit]
// BOUND: remark: {{.*}} in a loop, because the analysis reached its bound on work {{.*}} [analysis-limit]
