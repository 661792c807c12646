// What the passes that move allocations and frees share.
#ifndef BUFD_CORE_PASSES_PLACEMENT_PLACEMENT_H
#define BUFD_CORE_PASSES_PLACEMENT_PLACEMENT_H

#include "core/analysis/lifetimes.h"

// An op that does nothing but allocate one buffer, which does not escape and which only the ops in
// `frees` free.
typedef struct Temporary {
  Context *ctx;
  const Order *order;
  const Lifetime *lifetime;
  Op *op;
  const BlockOrder *block;
  OpVec frees;
  bool is_on_stack;
  Position ready; // The position from which all its operands are defined.
} Temporary;

// Visits those in the roots, function by function, in the order of the text or against it. Moving
// or replacing one, or its frees, leaves the others valid.
typedef void TemporaryVisitor(const Temporary *temporary, const void *options);
typedef struct TemporarySearch {
  TemporaryVisitor *visit;
  const void *options;
  bool skips_entry; // Leaves out those in a function's entry block, which can go no higher.
  bool is_backwards;
  bool takes_returned; // Being returned does not count as an escape.
} TemporarySearch;

void visit_temporaries(Context *ctx, Op *const *roots, uint32_t count, TemporarySearch search);

// Whether the buffer can be allocated before the gate of `loop`, once for all iterations. A loop
// inside that one must have passed already.
bool can_leave_loop(const Temporary *temporary, const BlockOrder *loop);

// The op before which the buffer can be on the stack, once for each run of `*scope`, the op that
// ends it. NULL if there is none.
Op *stack_position(const Temporary *temporary, Op **scope);

// Loops of branches nest without limit, so a search upwards gives up after this many steps.
enum { PLACEMENT_STEP_LIMIT = 256 };

#endif
