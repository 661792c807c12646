// Programs that are wide or deep need no more copies than small ones, and meet no bound.
// RUN: for shape in grid lanes cursor peeled shared ring jumps ladder tree; do tests/bench/shapes.py $shape 2500 | bufd-opt --one-shot-bufferize=bufferize-function-boundaries --cse --canonicalize 2>&1 | FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=warning: || exit; done
// RUN: for shape in gathered appended outputs; do tests/bench/shapes.py $shape 600 | bufd-opt --eliminate-empty-tensors --one-shot-bufferize=bufferize-function-boundaries --cse --canonicalize 2>&1 | FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=warning: || exit; done
// RUN: for shape in gathered appended outputs refined zeros; do tests/bench/shapes.py $shape 600 | bufd-opt --one-shot-bufferize=bufferize-function-boundaries --plan-buffers 2>&1 | FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=warning: || exit; done
// CHECK: func.func @main

// A loop swaps all of its buffers, so it copies only after its end.
// RUN: tests/bench/shapes.py relaxed 300 | bufd-opt --one-shot-bufferize=bufferize-function-boundaries --plan-buffers | FileCheck %s --check-prefix=SWAPS
// SWAPS-NOT: memref.copy
// SWAPS: scf.yield

// Two of these insertions overlap, so they keep their order. To follow them, ever more ops would
// have to move.
// RUN: tests/bench/shapes.py gathered 600 | sed 's/\[0\] \[2\]/[1] [2]/' | bufd-opt --eliminate-empty-tensors 2>&1 >/dev/null | FileCheck %s --check-prefix=BOUND
// BOUND: warning: eliminate-empty-tensors reached its bound on work{{.*}} [analysis-limit]

// RUN: for shape in grid lanes cursor peeled shared gathered appended refined zeros jumps ladder tree; do tests/bench/shapes.py $shape 50 >%t && differential --file %t || exit; done
// RUN: for shape in outputs ring relaxed; do tests/bench/shapes.py $shape 10 >%t && differential --file %t || exit; done
