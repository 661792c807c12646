// No index tells that thousands of insertions change nothing for thousands of names of a tensor, so
// the analysis stops comparing them. It says so and blames no conflict, and the many slices of
// another tensor in the same function cost no copy.
// RUN: python3 tests/ir/explain/limit.py >%t.mlir
// RUN: bufd-opt %t.mlir --one-shot-bufferize=bufferize-function-boundaries --explain 2>&1 >/dev/null | FileCheck %s --implicit-check-not='[conflict]' --implicit-check-not='remark: {{.*}}xi32>' --implicit-check-not=warning:
// CHECK: warning: the analysis reached its bound on work, so {{[0-9]+}} operands from here on may be copied needlessly [analysis-limit]
// CHECK: because the analysis reached its bound on work {{.*}} [analysis-limit]
