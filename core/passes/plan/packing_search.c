// An exact search for a packing within a capacity, which learns from its conflicts as a SAT solver
// does. All that it knows of an item is a lower bound on its offset, and bounds only rise.
//
// A decision places an item at its bound, below all unplaced items that are live with it, and so
// raises their bounds. A conflict is a set of bounds that no packing meets. The first ones come
// from a section whose items no longer fit above their bounds. With a capacity of 8:
//
//     section  0 1      Placing A at 0 raises B to 3. Placing B there raises C to 5, where its 4
//     A (3)    x        bytes do not fit. The conflict is {C >= 5}. So B, if it is at 3 or more,
//     B (2)    x x      is not below C. It must be above, and its bound rises to the lowest top
//     C (4)      x      that C can have, which is 4. Then C is placed at 0, and B at 4.
//
// In general the search undoes steps up to the last decision that raised a bound of the conflict.
// That item must be above one of the items whose bounds it raised, so its own bound rises. If a
// later conflict needs this new bound, the bounds that implied it take its place. An empty conflict
// proves that nothing fits. Since a conflict is true whatever was decided, it is kept, and ends any
// later branch that meets its bounds, also after a restart.
//
// Building from the bottom up and checking sections come from MiniMalloc (Moffitt, ASPLOS 2023).
// Conflicts stand in for its rules of dominance and decomposition: an item is never raised above
// one that it has no conflict with, and decisions about other times are never tried again.
#include "core/buffers/bytes.h"
#include "core/passes/plan/packing_methods.h"
#include "core/support/table.h"

enum {
  CONFLICTS_IN_A_RUN = 256,   // Times a term of the Luby sequence.
  MOST_KEPT_BOUNDS = 1 << 20, // Beyond this, the next restart forgets all conflicts.
  FIRST_BUMP = 1 << 10,
  LARGEST_BUMP = 1 << 24,
  BUMP_GROWTH = 20, // A conflict counts for one part in this many more than the one before.
  STEPS_FOR_AN_ITEM = 4,
};

// The item's offset is at least this.
typedef struct Bound {
  int64_t offset;
  uint32_t item;
} Bound;

// A conflict that a decision led to. The decision raised the first `raised` of its bounds.
typedef struct Conflict {
  uint32_t count, raised;
  Bound bounds[];
} Conflict;

// A conflict waits on one bound that is not met, and is looked at only when that one is.
typedef struct Watch {
  int64_t offset;
  const Conflict *conflict;
} Watch;

typedef VEC(Watch) WatchVec;

typedef struct Item {
  uint32_t first, last; // Its sections.
  int64_t bytes;        // Padded to the alignment that all items have.
  int64_t alignment;
  int64_t highest; // The highest offset at which it fits.
  int64_t bound;   // Always aligned.
  int64_t needed;  // Its bound in the conflict in hand, or 0.
  bool is_placed;
  uint64_t activity; // How often it has been in conflicts, and how recently.
  uint64_t weight;   // Among items that could take one place, the heaviest is tried first.
  WatchVec watches;
} Item;

// What the unplaced items of a section add up to.
typedef struct Load {
  int64_t bytes;
  int64_t floor; // Their lowest bound.
} Load;

// The items that could be placed on the floor of a section.
typedef struct Choice {
  bool must_wait; // One that could start there may yet have another put below it.
  uint32_t count, best;
  uint64_t best_weight, activity;
} Choice;

// A decision, or the rise of an item's bound after one has failed.
typedef struct Move {
  uint32_t item;
  uint32_t trail_count;   // Before the move.
  const Conflict *reason; // NULL for a decision.
  int64_t fails_from;     // The item causes `reason` if it is at least here and below the others.
} Move;

typedef VEC(Move) MoveVec;
typedef VEC(Bound) BoundVec;

typedef struct Search {
  Arena *scratch;
  Item *items;
  uint32_t count, sections;
  int64_t capacity; // Padded as the items are.
  int64_t steps_left;

  uint32_t *order; // The items by falling bound.
  Load *loads;
  Choice *choices;
  uint64_t bump; // What a conflict adds to an activity.

  // These, and the watches, are allocated after `mark`.
  ArenaMark mark;
  MoveVec moves;
  BoundVec trail;   // The bounds that items had before they were raised.
  uint32_t watched; // How much of the trail the watches have seen.
  size_t kept_bounds;
} Search;

static void spend(Search *search, int64_t steps) {
  guard_poll(search->scratch->guard);
  search->steps_left -= steps;
}

// Moves

static void raise_bound(Search *search, uint32_t index, int64_t offset) {
  Item *item = &search->items[index];
  VEC_PUSH(search->scratch, &search->trail, (Bound){item->bound, index});
  item->bound = bytes_align(offset, item->alignment);
}

static void place(Search *search, uint32_t index) {
  Item *item = &search->items[index];
  VEC_PUSH(search->scratch, &search->moves, (Move){index, search->trail.count});
  item->is_placed = true;
  int64_t top = item->bound + item->bytes;
  for (uint32_t i = 0; i < search->count; i++) {
    const Item *other = &search->items[i];
    if (other->first <= item->last && item->first <= other->last && !other->is_placed &&
        other->bound < top)
      raise_bound(search, i, top);
  }
  spend(search, search->count);
}

// The entries that it takes off the trail stay readable until the next move.
static Move undo(Search *search) {
  Move move = VEC_POP(&search->moves);
  spend(search, search->trail.count - move.trail_count);
  while (search->trail.count > move.trail_count) {
    Bound old = VEC_POP(&search->trail);
    search->items[old.item].bound = old.offset;
  }
  if (search->watched > search->trail.count)
    search->watched = search->trail.count;
  search->items[move.item].is_placed = false;
  return move;
}

// Finding conflicts

// Adds a bound to the conflict in hand, in the lowest form that means the same once it is aligned.
static void need(Item *item, int64_t offset) {
  if (offset > 0)
    item->needed = bytes_max(item->needed, ((offset - 1) & -item->alignment) + 1);
}

static void watch(Search *search, const Conflict *conflict, Bound bound) {
  VEC_PUSH(search->scratch, &search->items[bound.item].watches, (Watch){bound.offset, conflict});
}

// Moves the conflict's watch to a bound that is not met. False if all are.
static bool watch_another(Search *search, const Conflict *conflict) {
  for (uint32_t i = 0; i < conflict->count; i++) {
    Bound bound = conflict->bounds[i];
    if (search->items[bound.item].bound < bound.offset) {
      spend(search, STEPS_FOR_AN_ITEM + (int64_t)i);
      watch(search, conflict, bound);
      return true;
    }
  }
  return false;
}

static bool meets_kept_conflict(Search *search) {
  for (; search->watched < search->trail.count; search->watched++) {
    Item *item = &search->items[search->trail.items[search->watched].item];
    spend(search, item->watches.count);
    for (uint32_t i = item->watches.count; i--;) {
      if (item->watches.items[i].offset > item->bound)
        continue;
      const Conflict *conflict = item->watches.items[i].conflict;
      if (!watch_another(search, conflict)) {
        for (uint32_t k = 0; k < conflict->count; k++)
          need(&search->items[conflict->bounds[k].item], conflict->bounds[k].offset);
        return true;
      }
      item->watches.items[i] = VEC_POP(&item->watches);
    }
  }
  return false;
}

// Few bounds change in a move, so insertion is the quickest sort.
static void sort_by_bound(Search *search) {
  uint32_t *order = search->order;
  for (uint32_t i = 1; i < search->count && search->steps_left > 0; i++) {
    uint32_t index = order[i], at = i;
    for (; at && search->items[order[at - 1]].bound < search->items[index].bound; at--)
      order[at] = order[at - 1];
    order[at] = index;
    spend(search, 1 + (int64_t)(i - at));
  }
}

// The section's items among the first `count` of the order cannot all start this high.
static void explain_overflow(Search *search, uint32_t section, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    Item *item = &search->items[search->order[i]];
    if (!item->is_placed && item->first <= section && section <= item->last)
      need(item, search->capacity - search->loads[section].bytes + 1);
  }
}

// Adds up the loads from the top down, so that each bound is checked with all that is above it.
static bool overflows(Search *search) {
  sort_by_bound(search);
  Load *loads = search->loads;
  for (uint32_t s = 0; s < search->sections; s++)
    loads[s] = (Load){0, -1};
  for (uint32_t i = 0; i < search->count && search->steps_left > 0; i++) {
    Item *item = &search->items[search->order[i]];
    if (item->is_placed)
      continue;
    if (item->bound > item->highest) {
      need(item, item->highest + 1);
      return true;
    }
    spend(search, STEPS_FOR_AN_ITEM + (int64_t)(item->last - item->first));
    int64_t bytes = item->bytes, bound = item->bound, room = search->capacity - bound;
    for (uint32_t s = item->first; s <= item->last; s++) {
      loads[s] = (Load){loads[s].bytes + bytes, bound};
      if (loads[s].bytes > room) {
        explain_overflow(search, s, i + 1);
        return true;
      }
    }
  }
  return false;
}

// Learning

static void age_activities(Search *search) {
  search->bump += search->bump / BUMP_GROWTH;
  if (search->bump < LARGEST_BUMP)
    return;
  search->bump /= LARGEST_BUMP / FIRST_BUMP;
  for (uint32_t i = 0; i < search->count; i++)
    search->items[i].activity /= LARGEST_BUMP / FIRST_BUMP;
}

// Stores the conflict in hand and clears it. Its bounds that are no longer met come first.
static const Conflict *keep_conflict(Search *search, uint32_t raised) {
  uint32_t count = 0, next_raised = 0, next_other = raised;
  for (uint32_t i = 0; i < search->count; i++)
    count += search->items[i].needed > 0;
  Conflict *conflict = arena_alloc_raw(search->scratch, sizeof *conflict + count * sizeof(Bound));
  *conflict = (Conflict){count, raised};
  for (uint32_t i = 0; i < search->count; i++) {
    Item *item = &search->items[i];
    if (!item->needed)
      continue;
    conflict->bounds[item->needed > item->bound ? next_raised++ : next_other++] =
        (Bound){item->needed, i};
    item->needed = 0;
    item->activity += search->bump;
  }
  watch(search, conflict, conflict->bounds[0]);
  search->kept_bounds += count;
  spend(search, search->count);
  return conflict;
}

// The decision has been undone, and the conflict in hand has `raised` bounds that it had raised.
static void raise_above_one(Search *search, uint32_t index, uint32_t raised) {
  const Conflict *conflict = keep_conflict(search, raised);
  int64_t lowest_top = INT64_MAX, highest_needed = 0;
  for (uint32_t i = 0; i < raised; i++) {
    const Item *other = &search->items[conflict->bounds[i].item];
    if (other->bound + other->bytes < lowest_top)
      lowest_top = other->bound + other->bytes;
    highest_needed = bytes_max(highest_needed, conflict->bounds[i].offset);
  }
  Item *item = &search->items[index];
  item->activity += search->bump;
  age_activities(search);
  VEC_PUSH(search->scratch, &search->moves,
           (Move){index, search->trail.count, conflict, highest_needed - item->bytes});
  raise_bound(search, index, lowest_top);
}

// Replaces the bound that the move gave its item by bounds that imply as much of it as is needed.
static void explain_rise(Search *search, Move move) {
  Item *item = &search->items[move.item];
  int64_t needed = item->needed;
  item->needed = 0;
  need(item, move.fails_from);
  for (uint32_t i = 0; i < move.reason->count; i++) {
    Bound bound = move.reason->bounds[i];
    Item *other = &search->items[bound.item];
    need(other, i < move.reason->raised ? needed - other->bytes : bound.offset);
  }
  spend(search, move.reason->count);
}

// Goes back to the last decision that the conflict in hand depends on, and rules it out. False if
// there is none.
static bool jump_back(Search *search) {
  while (search->moves.count) {
    uint32_t trail_count = search->trail.count, raised = 0;
    Move move = undo(search);
    for (uint32_t i = move.trail_count; i < trail_count; i++) {
      const Item *item = &search->items[search->trail.items[i].item];
      raised += item->needed > item->bound;
    }
    if (raised && move.reason) {
      explain_rise(search, move);
    } else if (raised) {
      raise_above_one(search, move.item, raised);
      return true;
    }
  }
  return false;
}

// Deciding

// Favours an item that leaves the floor even: one that reaches the end of its valley, and above all
// one whose top is level with the floor beyond.
static uint64_t weigh_edge(const Search *search, const Item *item, uint32_t beyond,
                           uint64_t weight) {
  int64_t floor = beyond < search->sections ? search->loads[beyond].floor : -1;
  return floor == item->bound                 ? weight
         : floor == item->bound + item->bytes ? weight * 4
                                              : weight * 3 / 2;
}

// Only an item that lies on the floor of all its sections may be placed. Nothing can be below it
// then, so if the decision fails, its bound really rises.
static void offer(Search *search, uint32_t index) {
  const Item *item = &search->items[index];
  uint32_t end = item->first;
  while (end <= item->last && search->loads[end].floor == item->bound)
    end++;
  spend(search, STEPS_FOR_AN_ITEM + (int64_t)(item->last - item->first));
  if (end <= item->last) {
    for (uint32_t s = item->first; s <= item->last; s++)
      search->choices[s].must_wait |= search->loads[s].floor == item->bound;
    return;
  }
  uint64_t weight =
      weigh_edge(search, item, item->first - 1, weigh_edge(search, item, end, item->weight));
  for (uint32_t s = item->first; s <= item->last; s++) {
    Choice *choice = &search->choices[s];
    choice->count++;
    choice->activity += item->activity;
    if (weight > choice->best_weight) {
      choice->best_weight = weight;
      choice->best = index;
    }
  }
}

// Picks the section that is likeliest to fail: one with few items to choose from, which have been
// in recent conflicts. Gives its best item, or the count of items if all are placed.
static uint32_t choose(Search *search) {
  memset(search->choices, 0, search->sections * sizeof(Choice));
  for (uint32_t i = 0; i < search->count; i++)
    if (!search->items[i].is_placed)
      offer(search, i);
  uint32_t best = search->count;
  uint64_t best_score = 0;
  for (uint32_t s = 0; s < search->sections; s++) {
    const Choice *choice = &search->choices[s];
    if (!choice->count || choice->must_wait)
      continue;
    // Leaving the floor empty is one more option, where there is room for that.
    uint64_t options =
        choice->count + (search->loads[s].floor + search->loads[s].bytes < search->capacity);
    uint64_t score = 1 + (choice->activity * FIRST_BUMP + search->bump) / (options * options);
    if (score > best_score) {
      best_score = score;
      best = choice->best;
    }
  }
  spend(search, search->sections);
  return best;
}

// Runs

// Long items go first, since they need a level floor. Each run varies the order a little.
static void restart(Search *search, uint64_t run) {
  while (search->moves.count)
    undo(search);
  bool forgets = search->kept_bounds > MOST_KEPT_BOUNDS;
  for (uint32_t i = 0; i < search->count; i++) {
    Item *item = &search->items[i];
    uint64_t noise = hash_mix(hash_mix(hash_mix(0, run), i), 0) >> 58;
    item->weight = ((uint64_t)item->last - item->first + 1) * (100 + noise);
    if (forgets)
      item->watches = (WatchVec){0};
  }
  if (forgets) {
    arena_rewind(search->scratch, search->mark);
    search->moves = (MoveVec){0};
    search->trail = (BoundVec){0};
    search->kept_bounds = 0;
  }
}

static Fit run_until(Search *search, uint64_t conflicts) {
  while (conflicts && search->steps_left > 0) {
    if (meets_kept_conflict(search) || overflows(search)) {
      if (!jump_back(search))
        return FIT_IMPOSSIBLE;
      conflicts--;
    } else if (search->steps_left > 0) {
      uint32_t index = choose(search);
      if (index == search->count)
        return FIT_FOUND;
      place(search, index);
    }
  }
  return FIT_NOT_FOUND;
}

// 1, 1, 2, 1, 1, 2, 4, 1, ... for runs from 1. Some run is long enough for any proof.
static uint64_t luby(uint64_t run) {
  while (run & (run + 1))
    run -= ((uint64_t)1 << (63 - __builtin_clzll(run))) - 1;
  return (run + 1) / 2;
}

static Search search_new(Arena *scratch, const PackedItem *items, uint32_t count, uint32_t sections,
                         int64_t capacity) {
  int64_t alignment = shared_alignment(items, count);
  Search search = {scratch,  ARENA_ARRAY(scratch, Item, count), count,
                   sections, bytes_align(capacity, alignment),  .bump = FIRST_BUMP};
  search.order = ARENA_ARRAY(scratch, uint32_t, count);
  search.loads = ARENA_ARRAY(scratch, Load, sections);
  search.choices = ARENA_ARRAY(scratch, Choice, sections);
  search.mark = arena_mark(scratch);
  for (uint32_t i = 0; i < count; i++) {
    const PackedItem *item = &items[i];
    search.items[i] =
        (Item){item->range.start, item->range.end, bytes_align(item->bytes, alignment),
               item->alignment, capacity - item->bytes};
    search.order[i] = i;
  }
  return search;
}

Fit search_for_packing(Context *ctx, PackedItem *items, uint32_t count, uint32_t sections,
                       int64_t capacity, int64_t *steps) {
  ArenaMark mark = arena_mark(&ctx->scratch);
  Search search = search_new(&ctx->scratch, items, count, sections, capacity);
  search.steps_left = *steps;
  Fit fit = FIT_NOT_FOUND;
  for (uint64_t run = 1; fit == FIT_NOT_FOUND && search.steps_left > 0; run++) {
    restart(&search, run);
    fit = run_until(&search, CONFLICTS_IN_A_RUN * luby(run));
  }
  for (uint32_t i = 0; fit == FIT_FOUND && i < count; i++)
    items[i].offset = search.items[i].bound;
  *steps = search.steps_left;
  arena_rewind(&ctx->scratch, mark);
  return fit;
}
