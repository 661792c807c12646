#include "core/bufferize/insertions.h"

enum { AXIS_TIME, AXIS_IS_FIXED };

// An insertion, with those that follow it in its chain.
typedef struct Link {
  RangeIndex *chain;
  const Window *widest;
} Link;

static bool replaces_slice(const Access *use) {
  return use->slice && (use->flags & ACCESS_WRITES) && !(use->flags & ACCESS_READS);
}

static const Access *next_in_chain(const Access *use) {
  const Access *next = use->target ? use->target->uses : NULL;
  return next && !next->next_use && next->step->block == use->step->block && replaces_slice(next)
             ? next
             : NULL;
}

static void add_insertion(Unit *unit, RangeIndex *index, const Access *use) {
  guard_poll(&unit->ctx->guard);
  Ranges ranges = {1, {window_subtree(unit->windows, use->window)}};
  ranges_add(&ranges, AXIS_IS_FIXED, use->window->is_fixed, use->window->is_fixed);
  ranges_add(&ranges, AXIS_TIME, use->step->interval.start, use->step->interval.start);
  range_index_add(&unit->ctx->scratch, index, &ranges, (void *)use);
}

// All the insertions of an index are into the root of `inserted`.
static bool has_insertion(Unit *unit, const RangeIndex *index, const Window *inserted,
                          const Window *window, Position from, bool must_be_fixed) {
  if (window->root != inserted->root)
    return false;
  Ranges query = {1, {window_subtree(unit->windows, window)}};
  query.items[0].high = query.items[0].low;
  ranges_add(&query, AXIS_IS_FIXED, must_be_fixed, 1);
  ranges_add(&query, AXIS_TIME, from, LAST_POSITION);
  return range_index_find(index, &(RangeSearch){&query, .steps = UINT64_MAX}) != NULL;
}

static const Link *link_of(Unit *unit, const Access *use) {
  Arena *arena = &unit->ctx->scratch;
  VEC(const Access *) fresh = {0};
  Link *link = NULL;
  for (; use && !(link = ptr_map_get(&unit->insertions, use)); use = next_in_chain(use))
    VEC_PUSH(arena, &fresh, use);
  while (fresh.count) {
    use = VEC_POP(&fresh);
    Link added = link ? *link : (Link){ARENA_NEW(arena, RangeIndex), use->window};
    add_insertion(unit, added.chain, use);
    if (use->window->whole->below > added.widest->whole->below)
      added.widest = use->window;
    link = *ptr_map_slot(arena, &unit->insertions, use) = arena_copy(arena, &added, sizeof added);
  }
  return link;
}

bool chain_replaces(Unit *unit, const Access *use, const Window *window, bool repeated) {
  if (!replaces_slice(use))
    return false;
  if ((!repeated || use->window->is_fixed) && window_within(window, use->window))
    return true;
  return next_in_chain(use) && has_insertion(unit, link_of(unit, use)->chain, use->window, window,
                                             use->step->interval.start, repeated);
}

const Window *chain_widest_window(Unit *unit, const Access *use, bool repeated) {
  if (!replaces_slice(use))
    return NULL;
  const Window *widest = next_in_chain(use) ? link_of(unit, use)->widest : use->window;
  return !repeated || widest->is_fixed ? widest : NULL;
}

bool iteration_replaces(Unit *unit, const Tensor *shared, const Window *window) {
  RangeIndex *index = ptr_map_get(&unit->insertions, shared);
  if (!index) {
    Arena *arena = &unit->ctx->scratch;
    index = *ptr_map_slot(arena, &unit->insertions, shared) = ARENA_NEW(arena, RangeIndex);
    for (const Access *use = shared->uses; use; use = use->next_use)
      if ((use->step->traits & OP_IN_TERMINATOR) && replaces_slice(use))
        add_insertion(unit, index, use);
  }
  return has_insertion(unit, index, shared->window, window, 0, false);
}
