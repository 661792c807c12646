// Two buffers, allocated once, for a loop that needs an old and a new value. They change roles in
// each iteration.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_LOOPS_H
#define BUFD_CORE_PASSES_PLAN_COPIES_LOOPS_H

#include "core/passes/plan/copies/touches.h"

// For loops that end by copying the new value over the old. It leaves the touches out of date.
void swap_instead_of_copying(Touches *touches);

// For a loop that allocates each new value and yields it.
void swap_instead_of_allocating(Context *ctx, Op *loop);

#endif
