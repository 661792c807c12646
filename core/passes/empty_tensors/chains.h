// Which tensors could come to lie in one buffer. Found once, in near-linear time, on the scratch
// arena, for the IR as it was numbered.
#ifndef BUFD_CORE_PASSES_EMPTY_TENSORS_CHAINS_H
#define BUFD_CORE_PASSES_EMPTY_TENSORS_CHAINS_H

#include "core/ir/walk.h"

// An op that puts its first operand into all or part of its second.
bool is_insertion(const Op *op);

// A chain is a run of ops that each update the tensor of the one before, and keep its shape. This
// gives, by value id, the operand where the chain that ends in each value starts, or NULL.
Use **chain_starts(Context *ctx, Op *root, IrCounts counts);

static inline Use *chain_start(Use *const *starts, Use *use) {
  return starts[use->value->id] ? starts[use->value->id] : use;
}

// By value id: the id of the last op that uses a tensor which may share that value's buffer, if
// every source of an insertion is computed in place. Empty tensors and arguments of functions are
// left out.
uint32_t *last_uses_of_buffers(Context *ctx, Op *root, IrCounts counts);

#endif
