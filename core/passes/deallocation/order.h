// Numbers the ops of a function with blocks in pre-order of the dominator tree. What a block
// dominates is then one range, so the blocks in which a buffer is held are one range too, and the
// edges that leave it are found without visiting the blocks between.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_ORDER_H
#define BUFD_CORE_PASSES_DEALLOCATION_ORDER_H

#include "core/ir/walk.h"

typedef uint32_t Position;
#define LAST_POSITION UINT32_MAX

typedef struct Range {
  Position first, last;
} Range;

typedef struct BlockPlace {
  Range range;
  uint32_t argument_count; // Before any flags.
  bool has_unknown_entry;  // A branch whose operands we cannot tell leads to it.
  // The rest is set only in a region of several blocks.
  struct BlockGraph *graph;
  uint32_t rank, last_dominated, predecessor_count;
} BlockPlace;

typedef struct Order {
  Context *ctx;
  IrCounts counts;
  Range *ops;         // By id: the op and those in it.
  BlockPlace *blocks; // By id.
  Op **op_at;         // By position, from 1.
} Order;

// Erases the blocks that cannot be reached. Ops that are isolated from above count as empty.
void order_build(Context *ctx, Order *order, Op *function);

// The blocks of a region in order. NULL gives the first.
Block *order_next_block(const Order *order, const Region *region, const Block *block);

// The op that is directly in `region` and holds the one at `position`.
Op *order_lift(const Order *order, Position position, const Region *region);

// A way out of a block. A block with no successors has one.
typedef struct Exit {
  Block *block;
  uint32_t successor;
} Exit;

typedef VEC(Exit) ExitVec;

// Takes the smallest range of blocks from `home` that covers `last` as far as `home` dominates it,
// and that can be entered only through `home`. Appends the ways out of it, block by block; a branch
// back to `home` is one.
void order_find_exits(const Order *order, Block *home, Position last, ExitVec *exits);

#endif
