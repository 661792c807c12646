// Runs integer programs on tensors, on buffers, or on both.
#ifndef BUFD_TESTS_DIFFERENTIAL_INTERPRET_H
#define BUFD_TESTS_DIFFERENTIAL_INTERPRET_H

#include "core/ir/op.h"

typedef struct Number {
  int64_t value;
  bool defined;
} Number;

typedef struct Observed {
  VEC(Number) printed;                     // Each element that vector.print was given.
  uint64_t allocations, leaks, peak_bytes; // Of the heap.
} Observed;

// What the runs of one program share.
typedef struct Rules {
  // By the name of a function. It starts empty, and remembers which arguments are read-only, since
  // bufferizing drops that attribute.
  PtrMap argument_attrs;
  bool racy_copies; // A memref.copy may read what parallel iterations write, and gets no value.
} Rules;

// Runs @main of a valid module, and stops the job with an error at the first fault. The result is
// on the context's arena.
Observed interpret(Context *ctx, Op *root, Rules *rules);

#endif
