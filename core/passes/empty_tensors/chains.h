// Chains of updates to a tensor. Found once, in near-linear time, on the scratch arena, for the IR
// as it was numbered.
#ifndef BUFD_CORE_PASSES_EMPTY_TENSORS_CHAINS_H
#define BUFD_CORE_PASSES_EMPTY_TENSORS_CHAINS_H

#include "core/ir/walk.h"

// A chain is a run of ops that each update the tensor of the one before, and keep its shape. This
// gives, by value id, the operand where the chain that ends in each value starts, or NULL.
Use **chain_starts(Context *ctx, Op *root, IrCounts counts);

static inline Use *chain_start(Use *const *starts, Use *use) {
  return starts[use->value->id] ? starts[use->value->id] : use;
}

#endif
