// One order of the ops in a function, or in any other op that is isolated from above, so that
// "before", "inside" and "dominates" are comparisons of integers.
//
// Regions follow each other, and blocks are in pre-order of the dominator tree with siblings in
// reverse post-order. So all that a block dominates follows it without a gap, and control moves to
// ever later positions except within a cycle.
//
// All is on the scratch arena, and describes the IR as it was numbered.
#ifndef BUFD_CORE_ANALYSIS_ORDER_H
#define BUFD_CORE_ANALYSIS_ORDER_H

#include "core/ir/dominance.h"
#include "core/ir/walk.h"

typedef uint32_t Position;
#define LAST_POSITION UINT32_MAX

// The moments of an op, as offsets from its start. With regions, its results come at its end.
enum {
  MOMENT_BEFORE, // An operand that it also writes has been read.
  MOMENT_WRITE,
  MOMENT_AFTER, // Its other operands have been read.
  MOMENT_RESULT,
  MOMENTS_PER_OP,
};

// Includes both ends.
typedef struct Interval {
  Position start, end;
} Interval;

// Positions that may repeat: an op that may run its regions again, or the blocks from the target of
// a branch backwards to its source. Cycles that overlap are stretched until they nest.
typedef struct Cycle {
  Interval interval;
  const Region *region; // Of a cycle of branches, and otherwise NULL.
  const struct Cycle *outer;
  const struct Cycle *skip; // Further out, so that a search takes logarithmic time.
  uint32_t depth;
} Cycle;

// A block, in one dominator tree that goes through all regions.
typedef struct BlockOrder {
  Block *block;
  Interval interval;       // Its arguments are defined at the start.
  Position dominated_end;  // The last position that it dominates.
  uint32_t rank;           // Among the blocks of its region.
  struct BlockOrder *next; // In its region.
  const FlowNode *node;    // NULL in a region of one block.
  const Cycle *cycle;      // The innermost one that holds it.

  struct BlockOrder
      *above; // Its immediate dominator, or the block of the op that it is the entry of.
  Op *gate;   // The op of `above` that leads here: the terminator, or that op.
  struct BlockOrder *entry; // Of its region.
  struct BlockOrder *skip;  // Somewhere above, as for a cycle.
  uint32_t depth;
  uint32_t once_depth; // Of the highest block with no loop or boundary between it and this one.

  // Where each iteration of the innermost sequential loop around it starts, looking no further than
  // its region: the header of a natural loop, or the entry of a loop's region. May be NULL.
  struct BlockOrder *loop;
  struct BlockOrder *outer_loop; // Of the header of a natural loop.
  bool is_irregular; // How often it runs is not known, as when a loop has several ways in.
  bool region_has_cycles;
} BlockOrder;

typedef struct Order {
  Context *ctx;
  Op *root;
  IrCounts counts;
  Interval *ops;      // By id. The end is the moment of the results.
  BlockOrder *blocks; // By id.
  Op **innermost;     // By position, divided by MOMENTS_PER_OP.
  uint32_t capacity;  // Of `ops`.
} Order;

typedef enum Unreachable {
  UNREACHABLE_LAST, // Such blocks come last in their region, and are irregular.
  UNREACHABLE_ERASED,
} Unreachable;

// The ops among and in the roots that are isolated from above and have a body: each has an order of
// its own. In the order of the text, on the scratch arena.
OpVec units_in(Context *ctx, Op *const *roots, uint32_t count);

// The nearest op around this one that is isolated from above, or else the outermost.
static inline Op *unit_around(const Op *op) {
  Op *unit = op_parent(op);
  while (unit && !op_has(unit, OP_ISOLATED) && op_parent(unit))
    unit = op_parent(unit);
  return unit;
}

// The outermost op around this one in its unit that may run it several times at once, or NULL.
const Op *concurrent_op_around(const Op *op);

// Numbers `root`. Ops in it that are isolated from above count as having no regions.
Order *order_of(Context *ctx, Op *root, Unreachable unreachable);

// Gives an op that was added or moved the start of the op after it, as both its start and its end.
// Equal positions then say nothing of order.
void order_adopt(Order *order, Op *op);

static inline Interval op_interval(const Order *order, const Op *op) {
  return order->ops[op->id];
}
static inline BlockOrder *block_order(const Order *order, const Block *block) {
  return &order->blocks[block->id];
}
static inline Position value_position(const Order *order, const Value *value) {
  return value->op ? op_interval(order, value->op).end
                   : block_order(order, value_block(value))->interval.start;
}

// The innermost op that holds the position.
static inline Op *order_op_at(const Order *order, Position position) {
  return order->innermost[position / MOMENTS_PER_OP];
}

// The ops of a region's blocks, in order, are those of its entry and of each `next`.
// NOLINTBEGIN(bugprone-macro-parentheses): `at` is a name.
#define FOR_EACH_BLOCK_IN_ORDER(at, order, region)                                                 \
  for (const BlockOrder *at = (region)->first ? block_order(order, (region)->first) : NULL; at;    \
       at = at->next)
// NOLINTEND(bugprone-macro-parentheses)

// The positions of all the blocks of a region that is not empty.
Interval region_interval(const Order *order, const Region *region);

// The outermost cycle that holds the block and starts after `defined`, or NULL. A value that is
// defined there keeps its identity while that cycle repeats the block.
const Cycle *order_cycle_after(const BlockOrder *block, Position defined);

// A position before the cycle that may hand values to the block argument which is defined at
// `defined`. For the position of a result, that position itself.
Position position_before_carrying(const Order *order, Position defined);

// The interval of that cycle for the block of the op, or else that of the op.
Interval order_extent(const Order *order, const Op *op, Position defined);

void sort_positions(Context *ctx, IndexVec *positions);

// The last of the sorted positions that lies in the interval, or 0.
Position last_position_in(const IndexVec *positions, Interval interval);

static inline Position position_later(Position a, Position b) {
  return a > b ? a : b;
}

#endif
