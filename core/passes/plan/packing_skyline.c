// Packs from the bottom up. The skyline is the height that the placed items reach in each section,
// and a valley is a level stretch of it that is lower than both its neighbours. A valley gets the
// best item that lies within it. If there is none, it is given up as far as its lower neighbour.
//
//     AAA              AAA              AAADDDD      C lies within the valley between A and B.
//     AAA    BB   ->   AAACCC.BB   ->   AAACCC.BB    Nothing lies within what is left of it, so
//                                                    that is given up, and D gets a wider one.
#include "core/buffers/bytes.h"
#include "core/passes/plan/packing_methods.h"

enum { VISITS_FOR_EACH_ITEM = 512, DEEPEST_TREE = 34 };

// Finding the best item within a valley

// Sums up the unplaced items below a node of a binary tree.
typedef struct Node {
  uint32_t best; // The lowest index.
  uint32_t latest_start, earliest_end;
} Node;

static const Node no_items = {UINT32_MAX, 0, UINT32_MAX};

typedef struct Tree {
  size_t count;
  Node *nodes; // The root is 1, the children of n are 2n and 2n + 1, and leaves start at count.
  uint32_t *leaves; // For each item, from the first leaf.
  int64_t visits_left;
} Tree;

typedef struct Leaf {
  Interval range;
  uint32_t index;
} Leaf;

// Z-order of start and end, so that the ranges below a node are alike at both ends.
static int compare_leaves(const void *a, const void *b) {
  const Leaf *left = a, *right = b;
  uint32_t starts = left->range.start ^ right->range.start;
  uint32_t ends = left->range.end ^ right->range.end;
  if (starts < ends && starts < (starts ^ ends))
    return left->range.end < right->range.end ? -1 : 1;
  if (starts)
    return left->range.start < right->range.start ? -1 : 1;
  return (left->index > right->index) - (left->index < right->index);
}

static void sum_up(Node *nodes, size_t at) {
  Node a = nodes[2 * at], b = nodes[2 * at + 1];
  nodes[at] = (Node){a.best < b.best ? a.best : b.best,
                     a.latest_start > b.latest_start ? a.latest_start : b.latest_start,
                     a.earliest_end < b.earliest_end ? a.earliest_end : b.earliest_end};
}

static Tree tree_of(Arena *scratch, const PackedItem *items, uint32_t count) {
  Tree tree = {count, ARENA_ARRAY(scratch, Node, 2 * (size_t)count),
               ARENA_ARRAY(scratch, uint32_t, count), VISITS_FOR_EACH_ITEM * (int64_t)count};
  Leaf *leaves = ARENA_ARRAY(scratch, Leaf, count);
  for (uint32_t i = 0; i < count; i++)
    leaves[i] = (Leaf){items[i].range, i};
  bulk_sort(scratch, leaves, count, sizeof *leaves, compare_leaves);
  for (uint32_t i = 0; i < count; i++) {
    tree.leaves[leaves[i].index] = i;
    tree.nodes[tree.count + i] =
        (Node){leaves[i].index, leaves[i].range.start, leaves[i].range.end};
  }
  for (size_t at = count; at-- > 1;)
    sum_up(tree.nodes, at);
  return tree;
}

// Removes the best item within the range and gives it, or NULL.
static PackedItem *take_best(Tree *tree, PackedItem *items, Interval range) {
  uint32_t best = no_items.best, depth = 1;
  size_t pending[DEEPEST_TREE] = {1};
  for (; depth; tree->visits_left--) {
    size_t at = pending[--depth];
    Node node = tree->nodes[at];
    if (node.best >= best || node.latest_start < range.start || node.earliest_end > range.end)
      continue;
    if (range.start <= items[node.best].range.start && items[node.best].range.end <= range.end) {
      best = node.best;
      continue;
    }
    size_t better = 2 * at + (tree->nodes[2 * at].best != node.best);
    pending[depth++] = better ^ 1;
    pending[depth++] = better;
  }
  if (best == no_items.best)
    return NULL;
  size_t at = tree->count + tree->leaves[best];
  tree->nodes[at] = no_items;
  while (at /= 2)
    sum_up(tree->nodes, at);
  return &items[best];
}

// The skyline

typedef struct Level {
  Interval range;
  int64_t height;
  struct Level *before, *after;
} Level;

static int64_t height_of(const Level *level) {
  return level ? level->height : INT64_MAX;
}

// Cuts the level before the section, and gives the second part.
static Level *split(Arena *scratch, Level *level, uint32_t section) {
  Level *second = ARENA_NEW(scratch, Level);
  *second = (Level){{section, level->range.end}, level->height, level, level->after};
  if (level->after)
    level->after->before = second;
  level->after = second;
  level->range.end = section - 1;
  return second;
}

static void join_next(Level *level) {
  level->range.end = level->after->range.end;
  level->after = level->after->after;
  if (level->after)
    level->after->before = level;
}

// Walks downhill. Valleys do not affect each other, so any is as good as the lowest. Going back
// first leaves no valley behind, which makes all the walks together linear.
static Level *find_valley(Level *level) {
  for (;;) {
    if (level->before && level->before->height <= level->height)
      level = level->before;
    else if (level->after && level->after->height == level->height)
      join_next(level);
    else if (level->after && level->after->height < level->height)
      level = level->after;
    else
      return level;
  }
}

int64_t pack_on_skyline(Context *ctx, PackedItem *items, uint32_t count, uint32_t sections) {
  Tree tree = tree_of(&ctx->scratch, items, count);
  Level first = {{0, sections - 1}}, *level = &first;
  int64_t height = 0;
  for (uint32_t placed = 0; placed < count;) {
    guard_poll(&ctx->guard);
    if (tree.visits_left < 0)
      return INT64_MAX;
    level = find_valley(level);
    PackedItem *item = take_best(&tree, items, level->range);
    if (!item) {
      int64_t before = height_of(level->before), after = height_of(level->after);
      level->height = before < after ? before : after;
      continue;
    }
    if (item->range.start > level->range.start)
      level = split(&ctx->scratch, level, item->range.start);
    if (item->range.end < level->range.end)
      split(&ctx->scratch, level, item->range.end + 1);
    item->offset = bytes_align(level->height, item->alignment);
    level->height = item->offset + item->bytes;
    height = bytes_max(height, level->height);
    placed++;
  }
  return height;
}
