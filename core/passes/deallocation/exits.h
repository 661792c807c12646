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

// The rank of what lies after a block with no successors.
#define RANK_OUTSIDE UINT32_MAX

// The blocks of one region from `home` to `last`.
typedef struct HeldRange {
  const BlockOrder *home, *last;
} HeldRange;

uint32_t exit_target_rank(const Order *order, BlockExit exit);

// A branch back to the first block leaves the range too.
static inline bool range_is_left_for(HeldRange range, uint32_t rank) {
  return rank <= range.home->rank || rank > range.last->rank;
}

// The smallest range from `home` that covers `last` as far as `home` dominates it, and that can be
// entered only through `home`.
HeldRange find_held_range(ExitFinder *finder, Block *home, Position last);

// Appends the ways out of the range, block by block, starting at `first`. If there are more than
// `most`, it appends none and gives false.
bool find_exits(ExitFinder *finder, HeldRange range, const BlockOrder *first, uint32_t most,
                BlockExitVec *exits);

// Adds a range of a region of several blocks to those that exit_leaves_watched asks about.
void watch_range(ExitFinder *finder, HeldRange range, bool with_last_block);

// None of the watched ranges may start after the block of the exit.
bool exit_leaves_watched(ExitFinder *finder, BlockExit exit);

#endif
