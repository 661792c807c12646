#include "core/bufferize/classes.h"

#include "core/bufferize/insertions.h"

// A write often falls inside a segment harmlessly, as when many slices are live at once. A search
// in time that meets more than a few such pairs takes turns with one by place, and each turn is
// longer than the last.
enum { FIRST_PAIRS = 8, STEPS_FOR_EACH_PAIR = 16, TURN_GROWTH = 4 };

// Turns after the second draw on fuel, which each event brings to its class. Once that is spent, a
// search reports a conflict, which costs a copy of that buffer and nothing worse.
enum { FUEL_PER_EVENT = 1024 };

enum { WRITES, SEGMENTS, TREE_COUNT };
enum { AXIS_TIME, AXIS_MIRRORED_TIME };

// Classes only grow, so a conflict between two of them stays. Large pairs are remembered.
enum { REMEMBERED_SIZE = 8 };

typedef struct Refusal {
  AliasClass *small, *large;
  Conflict conflict;
} Refusal;

AliasClass *class_of(const Tensor *tensor) {
  AliasClass *class = tensor->class;
  while (class->parent) {
    if (class->parent->parent)
      class->parent = class->parent->parent;
    class = class->parent;
  }
  return class;
}

static void update(Event *event) {
  event->latest_end = event->end;
  if (event->left && event->left->latest_end > event->latest_end)
    event->latest_end = event->left->latest_end;
  if (event->right && event->right->latest_end > event->latest_end)
    event->latest_end = event->right->latest_end;
}

static bool goes_before(const Event *a, const Event *b) {
  return a->start != b->start ? a->start < b->start : a->tiebreak < b->tiebreak;
}

static void split(Event *tree, const Event *key, Event **left, Event **right) {
  if (!tree) {
    *left = *right = NULL;
    return;
  }
  if (goes_before(tree, key)) {
    *left = tree;
    split(tree->right, key, &tree->right, right);
  } else {
    *right = tree;
    split(tree->left, key, left, &tree->left);
  }
  update(tree);
}

static bool is_leaf(const Event *event) {
  return !event->left && !event->right;
}

static Event *insert(Event *tree, Event *leaf) {
  Event **at = &tree;
  while (*at && (*at)->priority >= leaf->priority) {
    if (leaf->end > (*at)->latest_end)
      (*at)->latest_end = leaf->end;
    at = goes_before(leaf, *at) ? &(*at)->left : &(*at)->right;
  }
  split(*at, leaf, &leaf->left, &leaf->right);
  update(leaf);
  *at = leaf;
  return tree;
}

static Event *unite(Event *a, Event *b) {
  if (!a || !b)
    return a ? a : b;
  if (is_leaf(a) || is_leaf(b))
    return is_leaf(b) ? insert(a, b) : insert(b, a);
  Event *top = a->priority >= b->priority ? a : b, *left = NULL, *right = NULL;
  top->latest_end = a->latest_end > b->latest_end ? a->latest_end : b->latest_end;
  split(top == a ? b : a, top, &left, &right);
  if (left)
    top->left = unite(top->left, left);
  if (right)
    top->right = unite(top->right, right);
  return top;
}

// An index that is defined before a tensor keeps its value while the tensor is live. A later one
// may change if a loop repeats the use, and any may differ between parallel iterations.
static Position stable_until(const Event *segment) {
  if (segment->kind != EVENT_READ && segment->kind != EVENT_WRITE)
    return 0;
  return segment->reach && segment->reach->repeated ? segment->tensor->time : LAST_POSITION;
}

// If the ranges of a write and of a segment are apart, the write does no harm.
static void find_ranges(Unit *unit, const Event *event, int64_t from, int64_t to, Ranges *ranges) {
  window_ranges(unit->windows, event->window, stable_until(event), ranges);
  ranges_add(ranges, AXIS_TIME, from, to);
  const Reach *reach = event->reach;
  if (event->kind == EVENT_WRITE) {
    if (event->start == event->end)
      ranges_add(ranges, AXIS_MIRRORED_TIME,
                 mirrored_position(&unit->paths, event->access->step->op, event->start),
                 LAST_POSITION);
    if (event->window->whole->parent)
      ranges->items[ranges->count++] = window_subtree(unit->windows, event->window);
  } else if (event->kind == EVENT_READ) {
    Reach plain = {event->end, .anchor = event->access->step->op};
    ranges_add(ranges, AXIS_MIRRORED_TIME, 0,
               reach_mirrored_end(&unit->paths, reach ? reach : &plain));
    const Window *replaced = chain_widest_window(unit, event->access, reach && reach->repeated);
    if (replaced) {
      ranges->items[ranges->count] = window_subtree(unit->windows, replaced);
      ranges->items[ranges->count++].is_hole = true;
    }
  }
}

// Adds the events of a tree to the class's index, if it has one.
static void index_events(Unit *unit, AliasClass *class, Event *tree) {
  for (; tree && class->by_place; tree = tree->right) {
    guard_poll(&unit->ctx->guard);
    index_events(unit, class, tree->left);
    Ranges ranges;
    find_ranges(unit, tree, tree->start, tree->end, &ranges);
    range_index_add(&unit->ctx->scratch,
                    &class->by_place[tree->kind == EVENT_WRITE ? WRITES : SEGMENTS], &ranges, tree);
  }
}

void class_add(Unit *unit, AliasClass *class, Event *event) {
  Event **tree = event->kind == EVENT_WRITE ? &class->writes : &class->segments;
  event->tiebreak = unit->event_count++;
  event->priority = (uint32_t)hash_mix(hash_mix(0, event->tiebreak), 0);
  index_events(unit, class, event);
  *tree = insert(*tree, event);
  class->fuel += FUEL_PER_EVENT;
  class->size++;
  class->fates |= event->fates;
  if (event->kind == EVENT_ESCAPE)
    class->is_held_over |=
        event->end == LAST_POSITION || event->start < event->access->step->interval.start;
  if (event->kind == EVENT_WRITE && !(event->access->flags & ACCESS_STORES))
    class->fates |= FATE_WRITTEN;
  if (event->kind == EVENT_FREED && event->start < class->first_free)
    class->first_free = event->start;
}

void classes_merge(Unit *unit, AliasClass *a, AliasClass *b) {
  guard_poll(&unit->ctx->guard);
  if (a == b)
    return;
  AliasClass *large = a->size >= b->size ? a : b, *small = large == a ? b : a;
  small->parent = large;
  large->size += small->size;
  large->fuel += small->fuel;
  index_events(unit, large, small->writes);
  index_events(unit, large, small->segments);
  large->writes = unite(large->writes, small->writes);
  large->segments = unite(large->segments, small->segments);
  large->origins |= small->origins;
  large->fates |= small->fates;
  large->has_global |= small->has_global;
  large->is_held_over |= small->is_held_over;
  if (small->first_free < large->first_free)
    large->first_free = small->first_free;
  if (small->earliest < large->earliest)
    large->earliest = small->earliest;
}

// The write puts back what is there: a slice of some contents, onto its own place.
static bool changes_nothing(const Event *write, const Event *segment) {
  const Access *source = write->access->copies;
  return source && source->tensor->window->whole == write->window->whole &&
         source->tensor->contents == segment->tensor->contents;
}

static bool is_elementwise(const Event *write, const Event *read, Position end) {
  return read->access->step == write->access->step && read->access->pattern &&
         read->access->pattern == write->access->pattern &&
         windows_aligned(read->window, write->window) && end < write->access->step->interval.end;
}

static bool harms_read(Unit *unit, const Event *write, const Event *read) {
  const Op *writer = write->access->step->op;
  const Reach *reach = read->reach;
  Position end =
      reach && reach_is_last_visit(&unit->paths, writer, reach) ? reach->visit_end : read->end;
  return write->start < end && !is_elementwise(write, read, end) && !changes_nothing(write, read) &&
         !chain_replaces(unit, read->access, write->window, reach && reach->repeated) &&
         (!reach || reach_may_precede(&unit->paths, writer, reach));
}

// A loop that frees the buffer which it carries gives back another under the same window. An
// older window may also be that of the freed buffer under its name outside the loop.
static bool follows_free(Unit *unit, const Event *write, const Event *freed) {
  const Op *release = freed->access->step->op;
  const Cycle *cycle = block_order(unit->order, release->block)->cycle;
  const Window *root = freed->tensor->window->root;
  if (cycle->depth && write->start > cycle->interval.end && root->kind == WINDOW_ANY &&
      root->birth >= cycle->interval.start && write->tensor->window->root == root)
    return false;
  Reach reach = {LAST_POSITION, .anchor = write->access->step->op,
                 .definition = freed->tensor->block, .conditional = true};
  return reach_may_precede(&unit->paths, release, &reach);
}

// Whether a write that falls inside a segment conflicts with it.
static bool write_harms(Unit *unit, const Event *write, const Event *segment) {
  if (windows_disjoint(unit->windows, write->window, segment->window, stable_until(segment)))
    return false;
  switch (segment->kind) {
  case EVENT_WRITE:
    return !(write->access->flags & segment->access->flags & ACCESS_STORES);
  case EVENT_READ_ONLY:
    return !(write->access->flags & (ACCESS_STORES | ACCESS_STORED_OVER));
  case EVENT_SHARE:
    return !(write->tensor == segment->tensor &&
             (write->access->step->traits & OP_IN_TERMINATOR)) &&
           !iteration_replaces(unit, segment->tensor, write->window);
  case EVENT_READ:
    return harms_read(unit, write, segment);
  case EVENT_FREED:
    return follows_free(unit, write, segment);
  case EVENT_REUSED:
    return write->access->flags & ACCESS_FREES;
  case EVENT_RACE:
  case EVENT_ESCAPE:
    break;
  }
  return true;
}

// Looks for the events of a tree that overlap the open interval (after, before) and conflict with
// `event`.
typedef struct Search {
  Unit *unit;
  const Event *event;
  Position after, before;
  uint64_t pairs; // That the search in time may still test.
  Conflict found;
} Search;

static Conflict pair_with(const Search *search, const Event *other) {
  return search->event->kind == EVENT_WRITE ? (Conflict){search->event, other}
                                            : (Conflict){other, search->event};
}

// Whether a pair that seems to conflict might not, had no bound been met.
static bool is_assumed(Unit *unit, const Event *write, const Event *segment) {
  AccessFlags flags = write->access->flags;
  if (segment->kind == EVENT_WRITE && (segment->access->flags & ACCESS_STORES))
    flags = segment->access->flags;
  if ((flags & ACCESS_ASSUMED) && ((flags & ACCESS_STORES) || !segment->tensor->value))
    return true;
  return unit->paths.gave_up || windows_met_bound(unit->windows, write->window, segment->window) ||
         (write->window->root != segment->window->root && write->tensor->unsettled &&
          segment->tensor->unsettled);
}

static bool test_pair(void *data, void *other) {
  Search *search = data;
  Unit *unit = search->unit;
  guard_poll(&unit->ctx->guard);
  Conflict pair = pair_with(search, other);
  unit->paths.gave_up = false;
  if (!write_harms(unit, pair.write, pair.segment))
    return false;
  search->found = pair;
  search->found.is_assumed = is_assumed(unit, pair.write, pair.segment);
  return true;
}

// The event at which it stops: one that conflicts, or the first that it may no longer test.
static const Event *search_in_time(Search *search, Event *tree) {
  for (; tree && tree->latest_end > search->after; tree = tree->right) {
    const Event *stop = search_in_time(search, tree->left);
    if (stop || tree->start >= search->before)
      return stop;
    if (tree->end > search->after && (!search->pairs-- || test_pair(search, tree)))
      return tree;
  }
  return NULL;
}

// Tells whether it came to an end.
static bool search_by_place(Search *search, AliasClass *class, int tree, uint64_t steps) {
  Unit *unit = search->unit;
  if (!class->by_place) {
    class->by_place = ARENA_ARRAY(&unit->ctx->scratch, RangeIndex, TREE_COUNT);
    index_events(unit, class, class->writes);
    index_events(unit, class, class->segments);
  }
  Ranges query;
  find_ranges(unit, search->event, (int64_t)search->after + 1, (int64_t)search->before - 1, &query);
  // Subtrees are there to be compared with holes. Two windows may overlap though their subtrees do
  // not.
  if (tree == WRITES && search->event->kind == EVENT_WRITE && search->event->window->whole->parent)
    query.count--;
  RangeSearch by_place = {&query, test_pair, search, steps};
  return range_index_find(&class->by_place[tree], &by_place) || by_place.steps;
}

static bool search_class(Search *search, AliasClass *class, int tree) {
  for (uint64_t pairs = FIRST_PAIRS;; pairs *= TURN_GROWTH) {
    search->pairs = pairs;
    const Event *stop = search_in_time(search, tree == WRITES ? class->writes : class->segments);
    // No index is worth building for a class that a few more pairs would exhaust.
    if (!stop || search->found.write ||
        (class->size > TURN_GROWTH * pairs &&
         search_by_place(search, class, tree, pairs * STEPS_FOR_EACH_PAIR)))
      return search->found.write != NULL;
    uint64_t cost = pairs == FIRST_PAIRS ? 0 : pairs * STEPS_FOR_EACH_PAIR;
    if (class->fuel < cost) {
      search->found = pair_with(search, stop);
      return search->found.is_assumed = true;
    }
    class->fuel -= cost;
  }
}

Conflict class_conflict(Unit *unit, AliasClass *class, const Event *event) {
  Search search = {unit, event, event->start, event->end};
  unit->paths.fuel = &class->fuel;
  if (event->kind == EVENT_WRITE) {
    if (search_class(&search, class, SEGMENTS))
      return search.found;
    search.after--;
    search.before += search.before < LAST_POSITION;
  }
  search_class(&search, class, WRITES);
  return search.found;
}

// In order of time, so that the conflict which is reported does not depend on the tree's shape.
static Conflict tree_conflict(Unit *unit, const Event *tree, AliasClass *class) {
  Conflict found = {0};
  for (; tree && !found.write; tree = tree->right) {
    found = tree_conflict(unit, tree->left, class);
    if (!found.write)
      found = class_conflict(unit, class, tree);
  }
  return found;
}

static bool same_pair(const void *item, const void *key) {
  const Refusal *a = item, *b = key;
  return (a->small == b->small && a->large == b->large) ||
         (a->small == b->large && a->large == b->small);
}

Conflict classes_conflict(Unit *unit, AliasClass *a, AliasClass *b) {
  if (a == b || (!a->writes && !b->writes))
    return (Conflict){0};
  Refusal pair = {a->size < b->size ? a : b, a->size < b->size ? b : a};
  bool remembered = pair.small->size >= REMEMBERED_SIZE;
  uint64_t hash = hash_pointer(0, a) + hash_pointer(0, b);
  const Refusal *known = remembered ? hash_set_find(&unit->refusals, hash, same_pair, &pair) : NULL;
  if (known)
    return known->conflict;
  pair.conflict = tree_conflict(unit, pair.small->writes, pair.large);
  if (!pair.conflict.write && pair.large->writes)
    pair.conflict = tree_conflict(unit, pair.small->segments, pair.large);
  if (pair.conflict.write && remembered)
    hash_set_add(&unit->ctx->scratch, &unit->refusals, hash,
                 arena_copy(&unit->ctx->scratch, &pair, sizeof pair));
  return pair.conflict;
}
