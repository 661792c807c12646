#include "core/buffers/live_ranges.h"

#include "core/ir/handoff.h"
#include "core/support/sweep.h"

// Positions whose order says nothing of time: a loop, or an op that works while its regions run.
// Stretches form a tree, since one that another starts in is made long enough to hold it.
typedef struct Stretch {
  uint32_t start, end, depth;
  struct Stretch *outer;
  const struct Stretch *skip; // As in Site.
} Stretch;

static bool is_stretch(const Op *op) {
  if (!op->region_count)
    return false;
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (type_is_buffer(op_operand_type(op, i)))
      return true;
  return !op_runs_regions_once(op);
}

// For each position, the end of the longest stretch that starts there, or 0.
static uint32_t *find_ends(Context *ctx, const Sites *sites, uint32_t positions) {
  uint32_t *ends = ARENA_ARRAY(&ctx->scratch, uint32_t, positions);
  SWEEP (i, &ctx->guard, sites->ops) {
    const Op *op = sites->ops.items[i];
    uint32_t after = sites->after[op->id];
    if (is_stretch(op))
      ends[sites->before[op->id]] = after;
    for (uint32_t k = 0; k < op->successor_count; k++) {
      uint32_t target = sites->of_block[op->successors[k]->id]->start;
      if (target < after)
        ends[target] = position_later(ends[target], after);
    }
  }
  return ends;
}

static Stretch *open_stretch(Context *ctx, Stretch *outer, uint32_t start, uint32_t end) {
  const Stretch *skip = outer->skip;
  bool doubles = outer->depth - skip->depth == skip->depth - skip->skip->depth;
  Stretch *stretch = ARENA_NEW(&ctx->scratch, Stretch);
  *stretch = (Stretch){start, end, outer->depth + 1, outer, doubles ? skip->skip : outer};
  return stretch;
}

LiveRanges live_ranges_of(Context *ctx, const Lifetimes *lifetimes) {
  const Sites *sites = lifetimes->sites;
  uint32_t positions = 2 * sites->counts.ops + sites->counts.blocks;
  const uint32_t *ends = find_ends(ctx, sites, positions);
  LiveRanges ranges = {lifetimes, ARENA_ARRAY(&ctx->scratch, const Stretch *, positions)};
  Stretch *open = ARENA_NEW(&ctx->scratch, Stretch);
  *open = (Stretch){.end = positions, .skip = open};
  for (uint32_t position = 0; position < positions; position++) {
    for (; open->outer && open->end < position; open = open->outer)
      open->outer->end = position_later(open->outer->end, open->end);
    if (ends[position])
      open = open_stretch(ctx, open, position, ends[position]);
    ranges.innermost[position] = open;
  }
  return ranges;
}

// The outermost stretch around `position` that starts after `defined`, or else the position alone.
static LiveRange widen(const LiveRanges *ranges, uint32_t position, uint32_t defined) {
  const Stretch *stretch = ranges->innermost[position];
  if (stretch->start <= defined)
    return (LiveRange){position, position};
  while (stretch->outer->start > defined)
    stretch = stretch->skip->start > defined ? stretch->skip : stretch->outer;
  return (LiveRange){stretch->start, stretch->end};
}

LiveRange live_range_of(const LiveRanges *ranges, const Value *buffer) {
  const uint32_t *facts = lifetime_of(ranges->lifetimes, buffer)->facts;
  uint32_t defined = facts[BUFFER_FIRST_ALIAS];
  uint32_t first = facts[BUFFER_FIRST_ACCESS], last = facts[BUFFER_LAST_ACCESS];
  if (!first)
    first = last = position_later(facts[BUFFER_LAST_USE], defined);
  // The loop that carries it starts with that alias, or with the op just before.
  if (buffer_is_carried(ranges->lifetimes, buffer))
    defined = position_later(defined, 2) - 2;
  return (LiveRange){widen(ranges, first, defined).first, widen(ranges, last, defined).last};
}
