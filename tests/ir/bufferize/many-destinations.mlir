// Among many writes at one moment, the index by place finds the two that overlap.
// RUN: python3 tests/ir/bufferize/many-destinations.py | bufd-opt --one-shot-bufferize=bufferize-function-boundaries | FileCheck %s --implicit-check-not=memref.alloc
// CHECK: memref.alloc
