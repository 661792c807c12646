// Where buffers come from that a copy could not stand for. A program may hand these around freely,
// as long as it does not access what is not there:
//
//   %w = memref.reinterpret_cast %a to ...     a tile reaches past the end, and callers mask it
//
// Each test of a node is of it alone, and not of those that it may come from.
#ifndef BUFD_CORE_ANALYSIS_VALIDITY_H
#define BUFD_CORE_ANALYSIS_VALIDITY_H

#include "core/analysis/lifetimes.h"

// Of an op's result: whether the op may make it overlap itself or leave its allocation.
bool node_may_be_irregular(Context *ctx, const BufferNode *node);

// Of an op's result: whether it is on a stack that ends before the function does, and is handed out
// of that.
bool node_outlives_its_scope(const Lifetimes *lifetimes, const BufferNode *node);

// Whether it is loaded, since the place that it is loaded from may not have been set.
bool node_may_be_unset(const BufferNode *node);

// freed.c: by node index, whether the buffer may be handed on or returned after a free. On the
// scratch arena.
uint32_t *find_freed(const BufferGraph *graph);

// By node index: the first position at which a buffer of its class may have been
// freed, or 0. With `gets_stale`, arguments may be so from the start. `unseen` is the first at
// which other code may have freed what it can reach, or 0. On the scratch arena.
const Position *find_first_frees(const BufferGraph *graph, bool gets_stale, Position unseen);

// `from` may be NULL, for no frees.
static inline bool may_be_stale(const Position *from, const BufferNode *node, Position at) {
  return from && from[node->index] && from[node->index] <= at;
}

#endif
