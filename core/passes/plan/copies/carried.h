// Buffers that loops and branches hand on.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_CARRIED_H
#define BUFD_CORE_PASSES_PLAN_COPIES_CARRIED_H

#include "core/ir/op.h"

// Names a buffer itself wherever a loop or a branch only hands it through, and a size itself
// wherever an allocation is asked for it. What is handed on cannot be followed.
// Adds the adjustable loops to `loops`, inner ones first.
void expose_buffers(Context *ctx, Op *parent, OpVec *loops);

// Whether it is a loop with one index that may carry fewer or more values.
bool loop_is_adjustable(const Op *op);

#endif
