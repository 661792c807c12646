#include "core/bufferize/classes.h"

// A write often falls inside a segment harmlessly. Looking at such pairs is the one cost that the
// size of a class does not bound, so it draws on fuel. Once that is spent, a search gives up after
// a few pairs and reports a conflict, which costs a copy and nothing worse.
enum { FUEL_PER_ACCESS = 256, FUEL_FLOOR = 1 << 16, PAIRS_WITHOUT_FUEL = 16 };

// Classes only grow, so a conflict between two of them stays. Large pairs are remembered.
enum { REMEMBERED_SIZE = 8 };

enum { CHAIN_LENGTH = 32 };

typedef struct Refusal {
  const AliasClass *small, *large;
  Conflict conflict;
} Refusal;

typedef struct Conflicts {
  uint64_t fuel;
  uint32_t event_count;
  HashSet refusals;
} Conflicts;

void conflicts_begin(Unit *unit) {
  unit->conflicts = ARENA_NEW(&unit->ctx->scratch, Conflicts);
  unit->conflicts->fuel = FUEL_FLOOR + (uint64_t)FUEL_PER_ACCESS * unit->accesses.count;
}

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

void class_add(Unit *unit, AliasClass *class, Event *event) {
  Event **tree = event->kind == EVENT_WRITE ? &class->writes : &class->segments;
  event->tiebreak = unit->conflicts->event_count++;
  event->priority = (uint32_t)hash_mix(hash_mix(0, event->tiebreak), 0);
  *tree = insert(*tree, event);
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
  large->writes = unite(large->writes, small->writes);
  large->segments = unite(large->segments, small->segments);
  large->origins |= small->origins;
  large->fates |= small->fates;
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

static bool replaces_slice(const Access *use) {
  return use->slice && (use->flags & ACCESS_WRITES) && !(use->flags & ACCESS_READS);
}

// A use that overwrites a slice does not need what was in it.
static bool is_overwritten(const Event *write, const Access *use, bool repeated) {
  return replaces_slice(use) && (!repeated || use->window->is_fixed) &&
         window_within(write->window, use->window);
}

static bool is_inserted(Unit *unit, const Event *write, const Tensor *shared) {
  for (const Access *use = shared->uses; use && unit->conflicts->fuel; use = use->next_use) {
    unit->conflicts->fuel--;
    if ((use->step->traits & OP_IN_TERMINATOR) && is_overwritten(write, use, false))
      return true;
  }
  return false;
}

// Nor does it need a slice that the next in a chain of such uses overwrites, as when several parts
// are taken out, updated and put back.
static bool is_overwritten_in_chain(const Event *write, const Access *use, bool repeated) {
  for (unsigned length = 0; length < CHAIN_LENGTH && replaces_slice(use); length++) {
    if (is_overwritten(write, use, repeated))
      return true;
    const Access *next = use->target ? use->target->uses : NULL;
    if (!next || next->next_use || next->step->block != use->step->block)
      break;
    use = next;
  }
  return false;
}

static bool harms_read(Unit *unit, const Event *write, const Event *read) {
  const Op *writer = write->access->step->op;
  const Reach *reach = read->reach;
  Position end =
      reach && reach_is_last_visit(&unit->paths, writer, reach) ? reach->visit_end : read->end;
  return write->start < end && !is_elementwise(write, read, end) && !changes_nothing(write, read) &&
         !is_overwritten_in_chain(write, read->access, reach && reach->repeated) &&
         (!reach || reach_may_precede(&unit->paths, writer, reach));
}

// An index that is defined before a tensor keeps its value while the tensor is live. A later one
// may change if a loop repeats the use, and any may differ between parallel iterations.
static Position stable_until(const Event *segment) {
  if (segment->kind != EVENT_READ && segment->kind != EVENT_WRITE)
    return 0;
  return segment->reach && segment->reach->repeated ? segment->tensor->time : LAST_POSITION;
}

// A loop that frees the buffer which it carries gives back another under the same window.
static bool follows_free(Unit *unit, const Event *write, const Event *freed) {
  const Op *release = freed->access->step->op;
  const Cycle *cycle = block_order(unit->order, release->block)->cycle;
  const Window *root = freed->tensor->window->root;
  if (cycle->depth && write->start > cycle->interval.end && root->kind == WINDOW_ANY &&
      write->tensor->window->root == root)
    return false;
  Reach reach = {LAST_POSITION, .anchor = write->access->step->op,
                 .definition = freed->tensor->block, .conditional = true};
  return reach_may_precede(&unit->paths, release, &reach);
}

bool write_harms(Unit *unit, const Event *write, const Event *segment) {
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
           !is_inserted(unit, write, segment->tensor);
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
  unsigned pairs_without_fuel;
  Conflict found;
} Search;

static bool test_pair(Search *search, const Event *other) {
  Conflicts *conflicts = search->unit->conflicts;
  const Event *write = search->event->kind == EVENT_WRITE ? search->event : other;
  const Event *segment = write == other ? search->event : other;
  guard_poll(&search->unit->ctx->guard);
  if (conflicts->fuel)
    conflicts->fuel--;
  else
    search->pairs_without_fuel++;
  if (search->pairs_without_fuel <= PAIRS_WITHOUT_FUEL &&
      !write_harms(search->unit, write, segment))
    return false;
  search->found = (Conflict){write, segment};
  return true;
}

static bool search_tree(Search *search, const Event *tree) {
  for (; tree && tree->latest_end > search->after; tree = tree->right) {
    if (search_tree(search, tree->left))
      return true;
    if (tree->start >= search->before)
      return false;
    if (tree->end > search->after && test_pair(search, tree))
      return true;
  }
  return false;
}

Conflict class_conflict(Unit *unit, const AliasClass *class, const Event *event) {
  Search search = {unit, event, event->start, event->end};
  if (event->kind == EVENT_WRITE) {
    if (search_tree(&search, class->segments))
      return search.found;
    search.after--;
    search.before += search.before < LAST_POSITION;
  }
  search_tree(&search, class->writes);
  return search.found;
}

// In order of time, so that the conflict which is reported does not depend on the tree's shape.
static Conflict tree_conflict(Unit *unit, const Event *tree, const AliasClass *class) {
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

Conflict classes_conflict(Unit *unit, const AliasClass *a, const AliasClass *b) {
  if (a == b || (!a->writes && !b->writes))
    return (Conflict){0};
  Refusal pair = {a->size < b->size ? a : b, a->size < b->size ? b : a};
  bool remembered = pair.small->size >= REMEMBERED_SIZE;
  uint64_t hash = hash_pointer(0, a) + hash_pointer(0, b);
  HashSet *refusals = &unit->conflicts->refusals;
  const Refusal *known = remembered ? hash_set_find(refusals, hash, same_pair, &pair) : NULL;
  if (known)
    return known->conflict;
  pair.conflict = tree_conflict(unit, pair.small->writes, pair.large);
  if (!pair.conflict.write && pair.large->writes)
    pair.conflict = tree_conflict(unit, pair.small->segments, pair.large);
  if (pair.conflict.write && remembered)
    hash_set_add(&unit->ctx->scratch, refusals, hash,
                 arena_copy(&unit->ctx->scratch, &pair, sizeof pair));
  return pair.conflict;
}
