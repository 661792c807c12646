#include "core/passes/deallocation/order.h"

#include "core/ir/dominance.h"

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
  BlockVec blocks;      // By rank.
  uint32_t *first_exit; // By rank, with one more.
  ExitVec exits;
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

static void list_exits(Order *order, BlockGraph *graph) {
  Context *ctx = order->ctx;
  uint32_t count = graph->blocks.count;
  graph->first_exit = ARENA_ARRAY(&ctx->scratch, uint32_t, (size_t)count + 1);
  for (uint32_t rank = 0; rank < count; rank++) {
    guard_poll(&ctx->guard);
    Block *block = graph->blocks.items[rank];
    for (uint32_t i = 0; i == 0 || (block->last && i < block->last->successor_count); i++)
      VEC_PUSH(&ctx->scratch, &graph->exits, (Exit){block, i});
    graph->first_exit[rank + 1] = graph->exits.count;
  }
  graph->targets = new_tree(ctx, graph->exits.count);
  graph->sources = new_tree(ctx, count);
  for (uint32_t i = 0; i < graph->exits.count; i++) {
    guard_poll(&ctx->guard);
    Exit exit = graph->exits.items[i];
    const Op *branch = exit.block->last;
    if (!branch || !branch->successor_count) {
      add_to_leaf(&graph->targets, i, OUTSIDE);
      continue;
    }
    BlockPlace *target = &order->blocks[branch->successors[exit.successor]->id];
    target->has_unknown_entry |= !branch->info->row->successor_operands;
    add_to_leaf(&graph->targets, i, target->rank);
    add_to_leaf(&graph->sources, target->rank, order->blocks[exit.block->id].rank);
  }
  finish_tree(&graph->targets);
  finish_tree(&graph->sources);
}

static void rank_blocks(Order *order, const Region *region) {
  Context *ctx = order->ctx;
  const FlowGraph *flow = flow_graph(ctx, region);
  flow_erase_unreachable(flow);
  BlockGraph *graph = ARENA_NEW(&ctx->scratch, BlockGraph);
  graph->blocks = (BlockVec){ARENA_ARRAY(&ctx->scratch, Block *, flow->reachable_count),
                             flow->reachable_count, flow->reachable_count};
  for (uint32_t i = 0; i < flow->reachable_count; i++) {
    guard_poll(&ctx->guard);
    const FlowNode *node = flow->nodes[i];
    graph->blocks.items[node->tree_first] = node->block;
    order->blocks[node->block_id] = (BlockPlace){.graph = graph,
                                                 .rank = node->tree_first,
                                                 .last_dominated = node->tree_last,
                                                 .predecessor_count = node->predecessors.count};
  }
  list_exits(order, graph);
}

Block *order_next_block(const Order *order, const Region *region, const Block *block) {
  if (!block)
    return region->first;
  const BlockPlace *place = &order->blocks[block->id];
  return place->graph && place->rank + 1 < place->graph->blocks.count
             ? place->graph->blocks.items[place->rank + 1]
             : NULL;
}

static Position number_op(Order *order, Op *op, Position position, bool is_root) {
  guard_poll(&order->ctx->guard);
  order->op_at[position] = op;
  order->ops[op->id].first = position;
  for (uint32_t i = 0; i < op->region_count && (is_root || !op_has(op, OP_ISOLATED)); i++) {
    const Region *region = op->regions[i];
    if (region->first && (region->first != region->last ||
                          (region->first->last && region->first->last->successor_count)))
      rank_blocks(order, region);
    for (Block *block = NULL; (block = order_next_block(order, region, block));) {
      BlockPlace *place = &order->blocks[block->id];
      place->argument_count = block->arguments.count;
      place->range.first = position + 1;
      FOR_EACH_OP (nested, block)
        position = number_op(order, nested, position + 1, false);
      place->range.last = position;
    }
  }
  return order->ops[op->id].last = position;
}

void order_build(Context *ctx, Order *order, Op *function) {
  IrCounts counts = ir_number(ctx, function);
  *order = (Order){.ctx = ctx,
                   .counts = counts,
                   .ops = ARENA_ARRAY(&ctx->scratch, Range, counts.ops),
                   .blocks = ARENA_ARRAY(&ctx->scratch, BlockPlace, counts.blocks),
                   .op_at = ARENA_ARRAY(&ctx->scratch, Op *, counts.ops)};
  number_op(order, function, 1, true);
}

Op *order_lift(const Order *order, Position position, const Region *region) {
  Op *op = order->op_at[position];
  while (op->block->region != region)
    op = op_parent(op);
  return op;
}

typedef struct ExitSearch {
  Arena *arena;
  const BlockGraph *graph;
  uint32_t home, last; // Ranks.
  ExitVec *exits;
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

void order_find_exits(const Order *order, Block *home, Position last, ExitVec *exits) {
  const BlockPlace *place = &order->blocks[home->id];
  const BlockGraph *graph = place->graph;
  if (!graph) {
    VEC_PUSH(&order->ctx->scratch, exits, (Exit){home, 0});
    return;
  }
  ExitSearch search = {&order->ctx->scratch, graph, place->rank, place->rank, exits};
  if (last > order->blocks[graph->blocks.items[place->last_dominated]->id].range.last)
    search.last = place->last_dominated;
  else if (last > place->range.last)
    search.last = order->blocks[order_lift(order, last, home->region)->block->id].rank;
  for (unsigned round = 0;; round++) {
    uint32_t source = tree_most(&graph->sources, search.home + 1, search.last + 1);
    if (source <= search.last)
      break;
    search.last = round < WIDENINGS ? source : place->last_dominated;
  }
  search_exits(&search, 1, 0, graph->targets.width);
}
