// Turning bufferization.dealloc into plain frees.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_LOWER_H
#define BUFD_CORE_PASSES_DEALLOCATION_LOWER_H

#include "core/ir/op.h"

// Replaces the op, in place, by frees and the comparisons of addresses that guard them, and erases
// it. Constant conditions are folded, and the code is linear in the operands. A result may be
// replaced by one of the conditions.
void lower_deallocation(Context *ctx, Op *dealloc);

#endif
