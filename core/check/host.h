// What the interpreter needs from layers that it may not include.
#ifndef BUFD_CORE_CHECK_HOST_H
#define BUFD_CORE_CHECK_HOST_H

#include "core/ir/op.h"

typedef struct Machine Machine;
typedef struct Passed Passed;

typedef struct CheckHost {
  const Attr *(*dense_splat)(Context *ctx, const Attr *dense);
  const Attr *const *(*dense_elements)(Context *ctx, const Attr *dense, int64_t limit);
  const Attr *const *(*indexing_maps)(Context *ctx, const Op *structured); // One for each operand.

  // Whether a description or a policy says that the op copies operand 0 to another, whole. Gives
  // that one, or NULL.
  const Use *(*copy_target)(Context *ctx, const Op *op);

  // Stands in for a function with no body, and replaces the arguments by the results. False if it
  // does not know the function. May be NULL.
  bool (*call_external)(Machine *m, const Op *function, Passed *values);
} CheckHost;

#endif
