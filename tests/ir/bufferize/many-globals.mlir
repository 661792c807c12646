// Each global is told from all others, within a function and through calls.
// RUN: python3 tests/ir/bufferize/many-globals.py layers 160 >%t
// RUN: bufd-opt %t --one-shot-bufferize=bufferize-function-boundaries 2>&1 | FileCheck %s --check-prefix=NONE --implicit-check-not=memref.alloc --implicit-check-not=memref.copy --implicit-check-not=warning:
// RUN: differential --file %t
// NONE: func.func @main

// Only the tensor that is read after a store to its own global is copied.
// RUN: python3 tests/ir/bufferize/many-globals.py stale 160 >%t
// RUN: bufd-opt %t --one-shot-bufferize=bufferize-function-boundaries 2>&1 | FileCheck %s --check-prefix=ONE --implicit-check-not=memref.copy --implicit-check-not=warning:
// RUN: differential --file %t
// ONE: memref.copy

// Each call of unknown code may store to each global, and the time is not in their product.
// RUN: python3 tests/ir/bufferize/many-globals.py unknown 10000 >%t
// RUN: timeout 60 "$BUFD_BIN/bufd-opt" --in-process %t --one-shot-bufferize=bufferize-function-boundaries 2>&1 | FileCheck %s --check-prefix=NONE --implicit-check-not=memref.copy --implicit-check-not=warning:

// A small function that calls a long list of stores again and again meets the bound.
// RUN: python3 tests/ir/bufferize/many-globals.py often 160 >%t
// RUN: bufd-opt %t --one-shot-bufferize=bufferize-function-boundaries --explain 2>&1 >/dev/null | FileCheck %s --check-prefix=BOUND --implicit-check-not=warning: --implicit-check-not='[conflict]' --implicit-check-not='[read-only]'
// RUN: differential --file %t
// BOUND: warning: the analysis reached its bound on work, so 1 operand {{.*}} [analysis-limit]
// BOUND: remark: copies {{.*}} [analysis-limit]
