// Two buffers, allocated once, for a loop that needs an old and a new value. They change roles in
// each iteration.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_LOOPS_H
#define BUFD_CORE_PASSES_PLAN_COPIES_LOOPS_H

#include "core/passes/plan/copies/accesses.h"

// For loops that end by copying the new value over the old. It leaves the accesses out of date.
void swap_instead_of_copying(Accesses *accesses);

// For a loop that allocates each new value and yields it. The graph may be that of before the
// rewrites.
void swap_instead_of_allocating(const Accesses *accesses, Op *loop);

#endif
