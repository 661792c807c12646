// The stage of plan-buffers that removes copies. docs/passes/plan-buffers.md lists the rewrites.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_COPIES_H
#define BUFD_CORE_PASSES_PLAN_COPIES_COPIES_H

#include "core/ir/op.h"

// Changes nothing outside the functions, and leaves nothing on the scratch arena.
void remove_copies(Context *ctx, Op *const *functions, uint32_t count);

#endif
