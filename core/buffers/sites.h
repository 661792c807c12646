// Where ops and values stand, in one order in which all that a point dominates follows it without a
// gap. So dominance over a set of points is a comparison with the set's first and last position.
// All is on the scratch arena, and describes the IR as it was.
#ifndef BUFD_CORE_BUFFERS_SITES_H
#define BUFD_CORE_BUFFERS_SITES_H

#include "core/ir/walk.h"

// A block, in one dominator tree that goes through all regions.
typedef struct Site {
  Block *block;
  struct Site *above; // Its immediate dominator, or the block of the op that it is the entry of.
  Op *gate;           // The op of `above` that leads here: the terminator, or that op.
  struct Site *entry; // Of its region.
  struct Site *skip;  // Somewhere above, so that a search upwards takes logarithmic time.
  uint32_t depth;
  uint32_t once_depth; // Of the highest site with no loop or boundary between it and this one.
  uint32_t start, end; // The position of its arguments, and the last one that it dominates.

  // Where each iteration of the innermost sequential loop around it starts, looking no further than
  // its region: the header of a loop of branches, or the entry of a loop's region. May be NULL.
  struct Site *loop;
  struct Site *outer_loop; // Of the header of a loop of branches.
  bool is_tangled;         // How often it runs is not known, as when a loop has several ways in.
} Site;

typedef struct Sites {
  IrCounts counts;
  Site **of_block;          // By id.
  uint32_t *before, *after; // By op id: the positions of an op, and of its results.
  OpVec ops;                // All in the root, by position.
} Sites;

// Numbers the root. Positions start at 1.
Sites *sites_of(Context *ctx, Op *root);

// The last op that starts at or before the position.
Op *op_at_position(const Sites *sites, uint32_t position);

static inline uint32_t position_later(uint32_t a, uint32_t b) {
  return a > b ? a : b;
}

static inline Site *site_of(const Sites *sites, const Op *op) {
  return sites->of_block[op->block->id];
}

static inline uint32_t value_position(const Sites *sites, const Value *value) {
  return value->op ? sites->after[value->op->id] : sites->of_block[value_block(value)->id]->start;
}

#endif
