// The parts of canonicalize that look at more than one op. Each takes near-linear time.
#ifndef BUFD_CORE_PASSES_CANONICALIZE_CANONICALIZE_H
#define BUFD_CORE_PASSES_CANONICALIZE_CANONICALIZE_H

#include "core/ir/op.h"

// Erases the unreachable blocks in `root`. With `merge`, also joins each block to its only
// predecessor, and replaces arguments that always get one value. Tells whether anything changed.
bool simplify_blocks(Context *ctx, Op *root, bool merge);

// Replaces each to_buffer of a to_tensor by the buffer, where no program could tell. Tells whether
// there was any.
bool fold_round_trips(Context *ctx, Op *root);

// Erases the ops, results and loop-carried values that no effect depends on, and with
// `block_arguments` those of branches too. Tells whether more than constants went.
bool erase_dead_code(Context *ctx, Op *root, bool block_arguments);

#endif
