// Puts the ops of a unit in one order, so that "before" and "inside" are integer comparisons.
// Regions follow each other, and blocks are in reverse post-order.
#ifndef BUFD_CORE_BUFFERIZE_TIMELINE_H
#define BUFD_CORE_BUFFERIZE_TIMELINE_H

#include "core/ir/dominance.h"
#include "core/ir/walk.h"

typedef uint32_t Time;
#define END_OF_TIME UINT32_MAX

// The moments of an op, as offsets from its start. With regions, its results come at its end.
enum {
  MOMENT_BEFORE, // An operand that it also writes has been read.
  MOMENT_WRITE,
  MOMENT_AFTER, // Its other operands have been read.
  MOMENT_RESULT,
  MOMENTS_PER_OP,
};

typedef struct Interval {
  Time start, end;
} Interval;

typedef struct BlockTime {
  Interval interval;
  // The rest is set only in a region of several blocks.
  const FlowNode *node;
  const FlowGraph *graph;
  bool region_has_loops;
  struct BlockTime *loop; // The header of the innermost loop that holds it, which may be itself.
  struct BlockTime *outer_loop; // For a header.
  struct BlockTime *loop_last;  // For a header: the loop is all blocks from it to this one.
  uint32_t visit;
} BlockTime;

typedef struct Timeline {
  Context *ctx;
  IrCounts counts;
  Interval *ops;     // By id. The end is the moment of the results.
  BlockTime *blocks; // By id.
  uint32_t visits;
  const Block **pending; // Room for a search.
  uint64_t fuel;         // What long searches may still spend.
} Timeline;

// Numbers `root`, and erases the blocks in it that cannot be reached. Ops in it that are isolated
// from above count as having no regions.
void timeline_build(Context *ctx, Timeline *timeline, Op *root);

// The blocks of a region in the order of time. NULL gives the first.
Block *timeline_next_block(const Timeline *timeline, const Region *region, const Block *block);

// How long a use keeps a value live.
typedef struct Reach {
  Time end;
  Time visit_end;   // With a `cycle_region`: the end if its branches did not repeat the user.
  const Op *anchor; // The user, or the outermost loop that repeats it but not the definition.
  const Block *definition;
  const Region *cycle_region; // The outermost region whose branches repeat the user, if any.
  const Op *parallel;         // The outermost op that may run the user many times at once, if any.
  bool repeated;    // Values that the user sees may have been others earlier in the reach.
  bool conditional; // The reach may hold points from which the user cannot be reached.
} Reach;

// `end` is the moment until which `user` itself needs the value.
Reach timeline_reach(const Timeline *timeline, const Block *definition, const Op *user, Time end);

// Whether `op` shares a block with the user, and that block leaves the loop which it lies among.
// The search is bounded, and says no when in doubt.
bool timeline_is_last_visit(Timeline *timeline, const Op *op, const Reach *reach);

// Whether the use can follow `op`, which lies within its reach, before the value is defined anew.
// The search is bounded, and says yes when in doubt.
bool timeline_may_precede(Timeline *timeline, const Op *op, const Reach *reach);

#endif
