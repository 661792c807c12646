#include "core/passes/deallocation/exits.h"

#include "core/ir/edit.h"

// A range that still grows after this many loops takes all that its first block dominates.
enum { WIDENINGS = 16 };

typedef struct Bounds {
  uint32_t least, most;
} Bounds;

// A segment tree of bounds, whose leaves start at `width`.
typedef struct BoundsTree {
  Bounds *nodes;
  uint32_t width;
} BoundsTree;

typedef struct BlockGraph {
  VEC(const BlockOrder *) blocks; // By rank.
  uint32_t *first_exit;           // By rank, with one more.
  BlockExitVec exits;
  BoundsTree targets; // For each exit, the rank that it leads to.
  BoundsTree sources; // For each block, the ranks that lead to it.

  // One more than the first rank of each watched range, at twice its last rank. One that is watched
  // in its last block too has the leaf after that.
  BoundsTree watched;
} BlockGraph;

static Bounds widen(Bounds a, Bounds b) {
  return (Bounds){a.least < b.least ? a.least : b.least, a.most > b.most ? a.most : b.most};
}

static BoundsTree new_tree(Context *ctx, uint32_t count) {
  BoundsTree tree = {.width = 1};
  while (tree.width < count)
    tree.width *= 2;
  tree.nodes = ARENA_ARRAY(&ctx->scratch, Bounds, 2 * (size_t)tree.width);
  for (size_t i = 0; i < 2 * (size_t)tree.width; i++)
    tree.nodes[i].least = RANK_OUTSIDE;
  return tree;
}

static void add_to_leaf(const BoundsTree *tree, uint32_t leaf, uint32_t rank) {
  tree->nodes[tree->width + leaf] = widen(tree->nodes[tree->width + leaf], (Bounds){rank, rank});
}

static void finish_tree(const BoundsTree *tree) {
  for (size_t i = tree->width - 1; i > 0; i--)
    tree->nodes[i] = widen(tree->nodes[2 * i], tree->nodes[2 * i + 1]);
}

// Over the leaves from `first` up to but not including `end`.
static uint32_t tree_most(const BoundsTree *tree, uint32_t first, uint32_t end) {
  Bounds found = {RANK_OUTSIDE, 0};
  for (first += tree->width, end += tree->width; first < end; first /= 2, end /= 2) {
    if (first % 2)
      found = widen(found, tree->nodes[first++]);
    if (end % 2)
      found = widen(found, tree->nodes[--end]);
  }
  return found.most;
}

uint32_t exit_target_rank(const Order *order, BlockExit exit) {
  const Op *branch = exit.block->last;
  return branch && branch->successor_count
             ? block_order(order, branch->successors[exit.successor])->rank
             : RANK_OUTSIDE;
}

static BlockGraph *new_graph(const Order *order, const Region *region) {
  Context *ctx = order->ctx;
  BlockGraph *graph = ARENA_NEW(&ctx->scratch, BlockGraph);
  IndexVec firsts = {0};
  FOR_EACH_BLOCK_IN_ORDER(at, order, region) {
    guard_poll(&ctx->guard);
    VEC_PUSH(&ctx->scratch, &graph->blocks, at);
    VEC_PUSH(&ctx->scratch, &firsts, graph->exits.count);
    for (uint32_t i = 0; i == 0 || (at->block->last && i < at->block->last->successor_count); i++)
      VEC_PUSH(&ctx->scratch, &graph->exits, (BlockExit){at->block, i});
  }
  graph->targets = new_tree(ctx, graph->exits.count);
  graph->sources = new_tree(ctx, firsts.count);
  VEC_PUSH(&ctx->scratch, &firsts, graph->exits.count);
  graph->first_exit = firsts.items;
  for (uint32_t i = 0; i < graph->exits.count; i++) {
    guard_poll(&ctx->guard);
    BlockExit exit = graph->exits.items[i];
    uint32_t target = exit_target_rank(order, exit);
    add_to_leaf(&graph->targets, i, target);
    if (target != RANK_OUTSIDE)
      add_to_leaf(&graph->sources, target, block_order(order, exit.block)->rank);
  }
  finish_tree(&graph->targets);
  finish_tree(&graph->sources);
  return graph;
}

static BlockGraph *graph_of(ExitFinder *finder, Region *region) {
  void **slot = ptr_map_slot(&finder->order->ctx->scratch, &finder->graphs, region);
  return *slot = *slot ? *slot : new_graph(finder->order, region);
}

HeldRange find_held_range(ExitFinder *finder, Block *home, Position last) {
  const Order *order = finder->order;
  const BlockOrder *at = block_order(order, home);
  if (!at->node)
    return (HeldRange){at, at};
  const BlockGraph *graph = graph_of(finder, home->region);
  uint32_t last_dominated = at->rank + (at->node->tree_last - at->node->tree_first), end = at->rank;
  if (last > at->dominated_end)
    end = last_dominated;
  else if (last > at->interval.end)
    end = block_order(order, op_ancestor_in_region(order_op_at(order, last), home->region)->block)
              ->rank;
  for (unsigned round = 0;; round++) {
    uint32_t source = tree_most(&graph->sources, at->rank + 1, end + 1);
    if (source <= end)
      return (HeldRange){at, graph->blocks.items[end]};
    end = round < WIDENINGS ? source : last_dominated;
  }
}

typedef struct ExitSearch {
  Arena *arena;
  const BlockGraph *graph;
  uint32_t home, first, last; // Ranks.
  uint64_t too_many;
  BlockExitVec *exits;
} ExitSearch;

static void search_exits(const ExitSearch *search, size_t node, uint32_t first, uint32_t width) {
  const BlockGraph *graph = search->graph;
  Bounds targets = graph->targets.nodes[node];
  if (search->exits->count == search->too_many || first >= graph->first_exit[search->last + 1] ||
      first + width <= graph->first_exit[search->first] ||
      (targets.least > search->home && targets.most <= search->last))
    return;
  if (width == 1) {
    VEC_PUSH(search->arena, search->exits, graph->exits.items[first]);
    return;
  }
  search_exits(search, 2 * node, first, width / 2);
  search_exits(search, 2 * node + 1, first + width / 2, width / 2);
}

bool find_exits(ExitFinder *finder, HeldRange range, const BlockOrder *first, uint32_t most,
                BlockExitVec *exits) {
  Arena *scratch = &finder->order->ctx->scratch;
  if (!range.home->node) {
    VEC_PUSH(scratch, exits, (BlockExit){range.home->block, 0});
    return true;
  }
  uint32_t before = exits->count;
  ExitSearch search = {scratch,
                       graph_of(finder, range.home->block->region),
                       range.home->rank,
                       first->rank,
                       range.last->rank,
                       (uint64_t)before + most + 1,
                       exits};
  search_exits(&search, 1, 0, search.graph->targets.width);
  if (exits->count < search.too_many)
    return true;
  exits->count = before;
  return false;
}

void watch_range(ExitFinder *finder, HeldRange range, bool with_last_block) {
  BlockGraph *graph = graph_of(finder, range.home->block->region);
  BoundsTree *tree = &graph->watched;
  if (!tree->nodes)
    *tree = new_tree(finder->order->ctx, 2 * graph->blocks.count);
  for (size_t i = tree->width + 2 * (size_t)range.last->rank + with_last_block; i > 0; i /= 2)
    tree->nodes[i] = widen(tree->nodes[i], (Bounds){0, range.home->rank + 1});
}

bool exit_leaves_watched(ExitFinder *finder, BlockExit exit) {
  const BlockGraph *graph = graph_of(finder, exit.block->region);
  uint32_t from = block_order(finder->order, exit.block)->rank;
  uint32_t to = exit_target_rank(finder->order, exit), end = graph->blocks.count;
  if (to <= from)
    return tree_most(&graph->watched, 2 * from + 1, 2 * end) > to;
  return tree_most(&graph->watched, 2 * from + 1, 2 * (to < end ? to : end)) > 0;
}
