#include "core/support/range_index.h"

#include "core/support/table.h"

#include <string.h>

// A node of a treap.
struct RangeEntry {
  RangeEntry *children[2];
  void *item;
  uint32_t serial, priority, count;
  Range ranges[]; // The hull of the subtree, which searches read most, and then its own.
};

static const Range *own_ranges(const RangeEntry *entry) {
  return entry->ranges + entry->count;
}

// Most items have the same axes in the same order, so `guess` is usually right.
static const Range *range_on(const Range *ranges, uint32_t count, uint32_t axis, uint32_t guess) {
  if (guess < count && ranges[guess].axis == axis)
    return &ranges[guess];
  for (uint32_t i = 0; i < count; i++)
    if (ranges[i].axis == axis)
      return &ranges[i];
  return NULL;
}

static bool is_apart(const Range *a, const Range *b) {
  if (a->is_hole == b->is_hole)
    return !a->is_hole && (a->low > b->high || b->low > a->high);
  const Range *hole = a->is_hole ? a : b, *other = a->is_hole ? b : a;
  return hole->low <= other->low && other->high <= hole->high;
}

static bool meets(const Range *ranges, uint32_t count, const Ranges *query) {
  for (uint32_t i = 0; i < count; i++) {
    const Range *other = range_on(query->items, query->count, ranges[i].axis, i);
    if (other && is_apart(&ranges[i], other))
      return false;
  }
  return true;
}

// Holes have in common only what all of them leave out.
static void widen_hull(RangeEntry *entry, const RangeEntry *below) {
  for (uint32_t i = 0; below && i < entry->count; i++) {
    Range *hull = &entry->ranges[i];
    const Range *other = range_on(below->ranges, below->count, hull->axis, i);
    if (!other || other->is_hole != hull->is_hole) {
      *hull = (Range){INT64_MIN, INT64_MAX, hull->axis};
      continue;
    }
    if ((other->low < hull->low) != hull->is_hole)
      hull->low = other->low;
    if ((other->high > hull->high) != hull->is_hole)
      hull->high = other->high;
  }
}

static RangeEntry *with_new_hull(RangeEntry *entry) {
  memcpy(entry->ranges, own_ranges(entry), entry->count * sizeof(Range));
  widen_hull(entry, entry->children[0]);
  widen_hull(entry, entry->children[1]);
  return entry;
}

static bool has_hole(const RangeEntry *entry) {
  return entry->count && own_ranges(entry)[entry->count - 1].is_hole;
}

// One item without a hole would take the hole out of every hull above it, so the kinds stay apart.
static bool goes_after(const RangeEntry *a, const RangeEntry *b) {
  if (has_hole(a) != has_hole(b))
    return has_hole(a);
  for (uint32_t i = 0; i < a->count && i < b->count; i++) {
    const Range *x = &own_ranges(a)[i], *y = &own_ranges(b)[i];
    if (x->axis != y->axis)
      return x->axis > y->axis;
    if (x->low != y->low)
      return x->low > y->low;
    if (x->high != y->high)
      return x->high > y->high;
  }
  return a->count != b->count ? a->count > b->count : a->serial > b->serial;
}

static void split(RangeEntry *tree, const RangeEntry *key, RangeEntry **left, RangeEntry **right) {
  if (!tree) {
    *left = *right = NULL;
    return;
  }
  if (goes_after(key, tree)) {
    *left = tree;
    split(tree->children[1], key, &tree->children[1], right);
  } else {
    *right = tree;
    split(tree->children[0], key, left, &tree->children[0]);
  }
  with_new_hull(tree);
}

RangeEntry *range_index_add(Arena *arena, RangeIndex *index, const Ranges *ranges, void *item) {
  size_t bytes = ranges->count * sizeof(Range);
  RangeEntry *entry = arena_alloc_raw(arena, sizeof *entry + 2 * bytes);
  *entry = (RangeEntry){.item = item, .serial = index->added++, .count = ranges->count};
  entry->priority = (uint32_t)hash_mix(hash_mix(0, entry->serial), 0);
  memcpy(entry->ranges + entry->count, ranges->items, bytes);
  with_new_hull(entry);
  RangeEntry **at = &index->root;
  for (; *at && (*at)->priority >= entry->priority; at = &(*at)->children[goes_after(entry, *at)])
    widen_hull(*at, entry);
  split(*at, entry, &entry->children[0], &entry->children[1]);
  return *at = with_new_hull(entry);
}

static RangeEntry *join(RangeEntry *left, RangeEntry *right) {
  if (!left || !right)
    return left ? left : right;
  if (left->priority >= right->priority) {
    left->children[1] = join(left->children[1], right);
    return with_new_hull(left);
  }
  right->children[0] = join(left, right->children[0]);
  return with_new_hull(right);
}

static RangeEntry *without(RangeEntry *tree, const RangeEntry *entry) {
  if (tree == entry)
    return join(tree->children[0], tree->children[1]);
  RangeEntry **child = &tree->children[goes_after(entry, tree)];
  *child = without(*child, entry);
  return with_new_hull(tree);
}

void range_index_remove(RangeIndex *index, const RangeEntry *entry) {
  index->root = without(index->root, entry);
}

static void *find(const RangeEntry *tree, RangeSearch *search) {
  for (; tree && search->steps; tree = tree->children[!search->backwards]) {
    search->steps--;
    if (!meets(tree->ranges, tree->count, search->query))
      return NULL;
    void *found = find(tree->children[search->backwards], search);
    if (found || !search->steps)
      return found;
    if (meets(own_ranges(tree), tree->count, search->query) &&
        (!search->accepts || search->accepts(search->data, tree->item)))
      return tree->item;
  }
  return NULL;
}

void *range_index_find(const RangeIndex *index, RangeSearch *search) {
  return find(index->root, search);
}
