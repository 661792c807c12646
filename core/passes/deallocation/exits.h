// Finds the ways out of the blocks in which a buffer is held, without visiting the blocks between.
// Those blocks are one range of the order, since all that a block dominates follows it.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_EXITS_H
#define BUFD_CORE_PASSES_DEALLOCATION_EXITS_H

#include "core/analysis/order.h"

// A way out of a block. A block with no successors has one.
typedef struct BlockExit {
  Block *block;
  uint32_t successor;
} BlockExit;

typedef VEC(BlockExit) BlockExitVec;

// Initialise with `order`, which has no unreachable blocks. The rest grows on the scratch arena.
typedef struct ExitFinder {
  const Order *order;
  PtrMap graphs; // By region.
} ExitFinder;

// Takes the smallest range of blocks from `home` that covers `last` as far as `home` dominates it,
// and that can be entered only through `home`. Appends the ways out of it, block by block; a branch
// back to `home` is one.
void find_exits(ExitFinder *finder, Block *home, Position last, BlockExitVec *exits);

#endif
