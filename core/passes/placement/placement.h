// What the passes that move allocations and frees share.
#ifndef BUFD_CORE_PASSES_PLACEMENT_PLACEMENT_H
#define BUFD_CORE_PASSES_PLACEMENT_PLACEMENT_H

#include "core/buffers/lifetimes.h"

// An op that does nothing but allocate one buffer, which does not escape and which only the ops in
// its `frees` free.
typedef struct Temporary {
  Context *ctx;
  const Sites *sites;
  const Lifetime *lifetime;
  Op *op;
  const Site *site;
  bool is_on_stack;
  uint32_t ready; // The position from which all its operands are defined.
} Temporary;

typedef VEC(Temporary) TemporaryVec;

typedef enum TemporaryScope {
  TEMPORARIES_ALL,
  TEMPORARIES_NESTED, // Not those in a root's entry block, which can go no higher.
} TemporaryScope;

// In the order of the text. Moving or replacing one, or its frees, leaves the others valid.
TemporaryVec find_temporaries(Context *ctx, Op *const *roots, uint32_t count, TemporaryScope scope);

// Whether the buffer can be allocated before the gate of `loop`, once for all iterations. A loop
// inside that one must have passed already.
bool can_leave_loop(const Temporary *temporary, const Site *loop);

// The op before which the buffer can be on the stack, once for each run of `*scope`, the op that
// ends it. NULL if there is none.
Op *stack_position(const Temporary *temporary, Op **scope);

// Loops of branches nest without limit, so a search upwards gives up after this many steps.
enum { PLACEMENT_STEP_LIMIT = 256 };

#endif
