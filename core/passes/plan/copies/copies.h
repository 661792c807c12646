// The stage of plan-buffers that removes copies. docs/passes/plan-buffers.md lists the rewrites.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_COPIES_H
#define BUFD_CORE_PASSES_PLAN_COPIES_COPIES_H

#include "core/passes/plan/calls.h"

// Changes nothing outside the function. Tells whether that may allocate on the heap. Without
// `has_linalg` it makes no linalg op, since the pipeline may have lowered them all for good.
bool remove_copies(const CallPlan *calls, Op *function, bool has_linalg);

#endif
