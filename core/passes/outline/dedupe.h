// Finds node functions that differ only in their names and locations.
#ifndef BUFD_CORE_PASSES_OUTLINE_DEDUPE_H
#define BUFD_CORE_PASSES_OUTLINE_DEDUPE_H

#include "core/ir/op.h"

// Starts as zero, and lives on the scratch arena.
typedef struct NodeSet {
  StrMap by_description;
  VEC(uintptr_t) words; // The description that is being made.
} NodeSet;

// The first equal function that was added from the same block, which may be this one. Numbers it.
const Op *node_set_add(Context *ctx, NodeSet *set, Op *function);

#endif
