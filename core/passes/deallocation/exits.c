#include "core/passes/deallocation/exits.h"

#include "core/ir/edit.h"

// A range that still grows after this many loops takes all that its first block dominates.
enum { WIDENINGS = 16 };
#define OUTSIDE UINT32_MAX

typedef struct Bounds {
  uint32_t least, most;
} Bounds;

// A segment tree of bounds, whose leaves start at `width`.
typedef struct BoundsTree {
  Bounds *nodes;
  uint32_t width;
} BoundsTree;

typedef struct BlockGraph {

  uint32_t *first_exit; // By rank, with one more.
  BlockExitVec exits;
  BoundsTree targets; // For each exit, the rank that it leads to.
  BoundsTree sources; // For each block, the ranks that lead to it.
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
    tree.nodes[i].least = OUTSIDE;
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
  Bounds found = {OUTSIDE, 0};
  for (first += tree->width, end += tree->width; first < end; first /= 2, end /= 2) {
    if (first % 2)
      found = widen(found, tree->nodes[first++]);
    if (end % 2)
      found = widen(found, tree->nodes[--end]);
  }
  return found.most;
}

static BlockGraph *graph_of(const Order *order, const Region *region) {
  Context *ctx = order->ctx;
  BlockGraph *graph = ARENA_NEW(&ctx->scratch, BlockGraph);
  IndexVec firsts = {0};
  FOR_EACH_BLOCK_IN_ORDER(at, order, region) {
    guard_poll(&ctx->guard);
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
    const Op *branch = exit.block->last;
    uint32_t target = branch && branch->successor_count
                          ? block_order(order, branch->successors[exit.successor])->rank
                          : OUTSIDE;
    add_to_leaf(&graph->targets, i, target);
    if (target != OUTSIDE)
      add_to_leaf(&graph->sources, target, block_order(order, exit.block)->rank);
  }
  finish_tree(&graph->targets);
  finish_tree(&graph->sources);
  return graph;
}

typedef struct ExitSearch {
  Arena *arena;
  const BlockGraph *graph;
  uint32_t home, last; // Ranks.
  BlockExitVec *exits;
} ExitSearch;

static void search_exits(const ExitSearch *search, size_t node, uint32_t first, uint32_t width) {
  const BlockGraph *graph = search->graph;
  Bounds targets = graph->targets.nodes[node];
  if (first >= graph->first_exit[search->last + 1] ||
      first + width <= graph->first_exit[search->home] ||
      (targets.least > search->home && targets.most <= search->last))
    return;
  if (width == 1) {
    VEC_PUSH(search->arena, search->exits, graph->exits.items[first]);
    return;
  }
  search_exits(search, 2 * node, first, width / 2);
  search_exits(search, 2 * node + 1, first + width / 2, width / 2);
}

void find_exits(ExitFinder *finder, Block *home, Position last, BlockExitVec *exits) {
  const Order *order = finder->order;
  Arena *scratch = &order->ctx->scratch;
  const BlockOrder *at = block_order(order, home);
  if (!at->node) {
    VEC_PUSH(scratch, exits, (BlockExit){home, 0});
    return;
  }
  void **slot = ptr_map_slot(scratch, &finder->graphs, home->region);
  const BlockGraph *graph = *slot = *slot ? *slot : graph_of(order, home->region);
  uint32_t last_dominated = at->rank + (at->node->tree_last - at->node->tree_first);
  ExitSearch search = {scratch, graph, at->rank, at->rank, exits};
  if (last > at->dominated_end)
    search.last = last_dominated;
  else if (last > at->interval.end)
    search.last =
        block_order(order, op_ancestor_in_region(order_op_at(order, last), home->region)->block)
            ->rank;
  for (unsigned round = 0;; round++) {
    uint32_t source = tree_most(&graph->sources, search.home + 1, search.last + 1);
    if (source <= search.last)
      break;
    search.last = round < WIDENINGS ? source : last_dominated;
  }
  search_exits(&search, 1, 0, graph->targets.width);
}
