// Visiting and numbering the ops under a root. Walks use no stack, and poll for cancellation.
#ifndef BUFD_CORE_IR_WALK_H
#define BUFD_CORE_IR_WALK_H

#include "core/ir/op.h"

// The op that follows in pre-order, or NULL at the end of `root`. The second leaves out the ops
// nested in `op`.
Op *walk_next(Context *ctx, const Op *root, const Op *op);
Op *walk_skip(Context *ctx, const Op *root, const Op *op);

// Pre-order, from `root` itself. The body must not erase or move `op`.
// NOLINTNEXTLINE(bugprone-macro-parentheses): `op` is a name.
#define WALK_OPS(op, ctx, root) for (Op *op = (root); op; op = walk_next(ctx, root, op))

typedef struct IrCounts {
  uint32_t ops, values, blocks; // One more than the highest id: the size of a side table.
  uint32_t operands;
} IrCounts;

// Gives dense ids, from 1 and in pre-order, to `root` and to the ops, values and blocks in it. An
// op's `last_id` is the highest id among itself and the ops in it. Objects made later have id 0.
// Ids outside `root` are stale, and any pass, the verifier and the printer may number again.
IrCounts ir_number(Context *ctx, Op *root);

// Likewise, but ops in `root` that are isolated from above count as having no regions.
IrCounts ir_number_unit(Context *ctx, Op *root);

// Whether `inner` is `outer` or nested in it. Both must be numbered.
static inline bool op_contains(const Op *outer, const Op *inner) {
  return outer->id <= inner->id && inner->id <= outer->last_id;
}

#endif
