// Offsets are compared however many unknowns they add up, and in whichever order.
// RUN: for size in "plain 5" "plain 2000" "map 20" "scaled 50"; do python3 tests/ir/bufferize/long-sums.py $size >%t && bufd-opt %t --one-shot-bufferize=bufferize-function-boundaries 2>&1 | FileCheck %s --implicit-check-not=memref.alloc\( --implicit-check-not=warning: && differential --file %t || exit; done
// CHECK: func.func @main
// CHECK: memref.alloc(

// RUN: python3 tests/ir/bufferize/long-sums.py overlapping 50 >%t && differential --file %t

// To scale a sum changes each of its terms, and the work for one op is bounded.
// RUN: python3 tests/ir/bufferize/long-sums.py scaled 1000 >%t && differential --file %t
// RUN: bufd-opt %t --one-shot-bufferize=bufferize-function-boundaries --explain 2>&1 >/dev/null | FileCheck %s --check-prefix=BOUND --implicit-check-not='[conflict]'
// BOUND: warning: the analysis reached its bound on work, so 1 operand {{.*}} [analysis-limit]
// BOUND: remark: {{.*}} [analysis-limit]
