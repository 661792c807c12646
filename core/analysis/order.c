#include "core/analysis/order.h"

#include "core/ir/handoff.h"

typedef struct Numbering {
  Order *order;
  Unreachable unreachable;
  Position now;
} Numbering;

static BlockOrder *order_at(const Order *order, const FlowNode *node) {
  return &order->blocks[node->block_id];
}

// The dominator tree and its loops

static bool runs_once_per_gate(const BlockOrder *at) {
  if (at->is_irregular)
    return false;
  if (at == at->entry)
    return op_runs_regions_once(at->gate) && !op_has(at->gate, OP_ISOLATED);
  return at->loop == at->above->loop;
}

// The skips have the lengths of skew binary numbers.
static void link_upwards(BlockOrder *at) {
  BlockOrder *above = at->above;
  at->skip = above ? above : at;
  if (!above)
    return;
  at->depth = above->depth + 1;
  at->once_depth = runs_once_per_gate(at) ? above->once_depth : at->depth;
  if (above->depth - above->skip->depth == above->skip->depth - above->skip->skip->depth)
    at->skip = above->skip->skip;
}

static bool is_reducible(const FlowGraph *graph) {
  for (uint32_t i = 0; i < graph->reachable_count; i++) {
    const FlowNode *node = graph->nodes[i];
    for (uint32_t k = 0; k < node->predecessors.count; k++) {
      const FlowNode *from = node->predecessors.items[k];
      if (from->order >= i && !flow_dominates(node, from))
        return false;
    }
  }
  return true;
}

static uint32_t outermost_header(uint32_t *headers, uint32_t node) {
  while (headers[node] != node)
    node = headers[node] = headers[headers[node]];
  return node;
}

// Inner loops come first, and each then counts as its header alone.
static void find_natural_loops(Context *ctx, const Order *order, const FlowGraph *graph) {
  uint32_t *headers = ARENA_ARRAY(&ctx->scratch, uint32_t, graph->reachable_count);
  IndexVec pending = {0};
  for (uint32_t i = graph->reachable_count; i-- > 0;) {
    guard_poll(&ctx->guard);
    const FlowNode *node = graph->nodes[i];
    BlockOrder *header = order_at(order, node);
    headers[i] = i;
    for (uint32_t k = 0; k < node->predecessors.count; k++)
      if (node->predecessors.items[k]->order >= i)
        VEC_PUSH(&ctx->scratch, &pending, node->predecessors.items[k]->order);
    if (pending.count) {
      header->outer_loop = header->loop;
      header->loop = header;
    }
    while (pending.count) {
      guard_poll(&ctx->guard);
      const FlowNode *inner = graph->nodes[outermost_header(headers, VEC_POP(&pending))];
      if (inner == node)
        continue;
      headers[inner->order] = i;
      BlockOrder *member = order_at(order, inner);
      *(member->loop == member ? &member->outer_loop : &member->loop) = header;
      for (uint32_t k = 0; k < inner->predecessors.count; k++)
        VEC_PUSH(&ctx->scratch, &pending, inner->predecessors.items[k]->order);
    }
  }
}

// The dominator tree in pre-order. Siblings are in reverse post-order, so only loops branch back.
static FlowNode **dominance_order(Context *ctx, const FlowGraph *graph) {
  FlowNode **order = arena_copy(&ctx->scratch, graph->nodes, graph->count * sizeof(FlowNode *));
  uint32_t *next_child = ARENA_ARRAY(&ctx->scratch, uint32_t, graph->reachable_count);
  next_child[0] = 1;
  for (uint32_t i = 1; i < graph->reachable_count; i++) {
    FlowNode *node = graph->nodes[i];
    uint32_t *slot = &next_child[node->dominator->order];
    order[*slot] = node;
    next_child[i] = *slot + 1;
    *slot += node->tree_last - node->tree_first + 1;
  }
  return order;
}

// Cycles

static Cycle *new_cycle(Context *ctx, const Cycle *outer, Position start, const Region *region) {
  const Cycle *skip = outer->skip;
  bool doubles = outer->depth - skip->depth == skip->depth - skip->skip->depth;
  Cycle *cycle = ARENA_NEW(&ctx->scratch, Cycle);
  *cycle = (Cycle){{start}, region, outer, doubles ? skip->skip : outer, outer->depth + 1};
  return cycle;
}

// For each rank, one more than the last rank of the cycle that starts there, or 0.
static uint32_t *find_cycle_ends(const Order *order, FlowNode *const *nodes, uint32_t count) {
  Arena *scratch = &order->ctx->scratch;
  uint32_t *ends = ARENA_ARRAY(scratch, uint32_t, count);
  IndexVec outermost = {0};
  for (uint32_t rank = count; rank-- > 0;) {
    guard_poll(scratch->guard);
    for (uint32_t i = 0; i < nodes[rank]->predecessors.count; i++) {
      uint32_t from = order_at(order, nodes[rank]->predecessors.items[i])->rank;
      if (from >= rank && from >= ends[rank])
        ends[rank] = from + 1;
    }
    while (outermost.count && VEC_LAST(&outermost) < ends[rank]) {
      uint32_t inner = VEC_POP(&outermost);
      ends[rank] = position_later(ends[rank], ends[inner]);
    }
    if (ends[rank])
      VEC_PUSH(scratch, &outermost, rank);
  }
  return ends;
}

// Numbering

static Position next_slot(Numbering *numbering, Op *innermost) {
  numbering->now += MOMENTS_PER_OP;
  numbering->order->innermost[numbering->now / MOMENTS_PER_OP] = innermost;
  return numbering->now;
}

static void number_op(Numbering *numbering, Op *op, BlockOrder *around, const Cycle *cycle);

static void number_block(Numbering *numbering, BlockOrder *at, const Cycle *cycle) {
  Op *parent = block_parent(at->block);
  link_upwards(at);
  at->cycle = cycle;
  at->interval.start = next_slot(numbering, parent);
  FOR_EACH_OP (op, at->block)
    number_op(numbering, op, at, cycle);
  at->dominated_end = at->interval.end = next_slot(numbering, parent);
}

static void number_blocks(Numbering *numbering, FlowNode *const *nodes, uint32_t count,
                          const Cycle *around) {
  const Order *order = numbering->order;
  const uint32_t *ends = find_cycle_ends(order, nodes, count);
  bool has_cycles = false;
  for (uint32_t rank = 0; rank < count; rank++)
    has_cycles |= ends[rank] != 0;

  // Until a cycle closes, its end is one more than its last rank.
  Cycle *open = (Cycle *)around;
  for (uint32_t rank = 0; rank < count; rank++) {
    BlockOrder *at = order_at(order, nodes[rank]);
    at->region_has_cycles = has_cycles;
    at->next = rank + 1 < count ? order_at(order, nodes[rank + 1]) : NULL;
    if (ends[rank]) {
      open = new_cycle(order->ctx, open, numbering->now + MOMENTS_PER_OP, at->block->region);
      open->interval.end = ends[rank];
    }
    number_block(numbering, at, open);
    for (; open != around && open->interval.end == rank + 1; open = (Cycle *)open->outer)
      open->interval.end = numbering->now;
  }
}

static void number_graph(Numbering *numbering, Region *region, const Cycle *cycle) {
  const Order *order = numbering->order;
  const FlowGraph *graph = flow_graph(order->ctx, region);
  bool erases = numbering->unreachable == UNREACHABLE_ERASED, reducible = is_reducible(graph);
  if (erases)
    flow_erase_unreachable(graph);
  if (reducible)
    find_natural_loops(order->ctx, order, graph);
  FlowNode **nodes = dominance_order(order->ctx, graph);
  uint32_t count = erases ? graph->reachable_count : graph->count;
  for (uint32_t rank = 0; rank < count; rank++) {
    guard_poll(&order->ctx->guard);
    BlockOrder *at = order_at(order, nodes[rank]);
    at->node = nodes[rank];
    at->rank = rank;
    at->is_irregular |= rank > 0 && !(reducible && at->node->reachable);
    if (at->node->dominator) {
      at->above = order_at(order, at->node->dominator);
      at->gate = at->above->block->last;
    }
  }
  number_blocks(numbering, nodes, count, cycle);
  for (uint32_t rank = graph->reachable_count; rank-- > 1;) {
    guard_poll(&order->ctx->guard);
    const BlockOrder *at = order_at(order, nodes[rank]);
    at->above->dominated_end = position_later(at->above->dominated_end, at->dominated_end);
  }
}

static void number_region(Numbering *numbering, Region *region, BlockOrder *above,
                          const Cycle *cycle) {
  BlockOrder *entry = region->first ? block_order(numbering->order, region->first) : NULL;
  FOR_EACH_BLOCK (block, region)
    *block_order(numbering->order, block) =
        (BlockOrder){.block = block,
                     .above = above,
                     .gate = region->op,
                     .entry = entry,
                     .loop = op_is_sequential_loop(region->op) ? entry : NULL,
                     .is_irregular = op_has(region->op, OP_UNKNOWN | OP_GRAPH_REGIONS)};
  if (region->first != region->last)
    number_graph(numbering, region, cycle);
  else if (entry)
    number_block(numbering, entry, cycle);
}

// `around` is NULL for the root.
static void number_op(Numbering *numbering, Op *op, BlockOrder *around, const Cycle *cycle) {
  Order *order = numbering->order;
  guard_poll(&order->ctx->guard);
  Interval *interval = &order->ops[op->id];
  interval->start = next_slot(numbering, op);
  bool is_entered = op->region_count && !(around && op_has(op, OP_ISOLATED));
  Cycle *own = is_entered && around && !op_runs_regions_once(op)
                   ? new_cycle(order->ctx, cycle, interval->start, NULL)
                   : NULL;
  for (uint32_t i = 0; is_entered && i < op->region_count; i++)
    number_region(numbering, op->regions[i], around, own ? own : cycle);
  interval->end = numbering->now + MOMENT_RESULT;
  if (own)
    own->interval = *interval;
}

OpVec units_in(Context *ctx, Op *const *roots, uint32_t count) {
  OpVec units = {0};
  for (uint32_t i = 0; i < count; i++)
    WALK_OPS (op, ctx, roots[i])
      if ((op_has(op, OP_ISOLATED) || !op_parent(op)) && op->region_count && op_body(op, 0))
        VEC_PUSH(&ctx->scratch, &units, op);
  return units;
}

Order *order_of(Context *ctx, Op *root, Unreachable unreachable) {
  IrCounts counts = ir_number_unit(ctx, root);
  uint64_t slots = (uint64_t)counts.ops + 2 * (uint64_t)counts.blocks;
  if (slots >= LAST_POSITION / MOMENTS_PER_OP)
    guard_stop(&ctx->guard, STOP_MEMORY);
  Order *order = ARENA_NEW(&ctx->scratch, Order);
  *order = (Order){ctx,
                   root,
                   counts,
                   ARENA_ARRAY(&ctx->scratch, Interval, counts.ops),
                   ARENA_ARRAY(&ctx->scratch, BlockOrder, counts.blocks),
                   ARENA_ARRAY(&ctx->scratch, Op *, slots),
                   counts.ops};
  // It stands for no cycle, and starts before every definition.
  Cycle *outside = ARENA_NEW(&ctx->scratch, Cycle);
  outside->skip = outside;
  number_op(&(Numbering){order, unreachable}, root, NULL, outside);
  return order;
}

void order_adopt(Order *order, Op *op) {
  if (!op->id) {
    if (order->counts.ops == order->capacity)
      order->ops = vec_grow(&order->ctx->scratch, order->ops, &order->capacity, sizeof(Interval));
    op->id = op->last_id = order->counts.ops++;
  }
  Position start = op_interval(order, op->next).start;
  order->ops[op->id] = (Interval){start, start};
}

// Questions

const Op *concurrent_op_around(const Op *op) {
  const Op *found = NULL;
  for (op = op_parent(op); op && !op_has(op, OP_ISOLATED); op = op_parent(op))
    found = op_runs_regions_once(op) || op_is_sequential_loop(op) ? found : op;
  return found;
}

Interval region_interval(const Order *order, const Region *region) {
  const BlockOrder *entry = block_order(order, region->first);
  return (Interval){entry->interval.start, entry->dominated_end};
}

const Cycle *order_cycle_after(const BlockOrder *block, Position defined) {
  const Cycle *cycle = block->cycle;
  if (cycle->interval.start <= defined)
    return NULL;
  while (cycle->outer->interval.start > defined)
    cycle = cycle->skip->interval.start > defined ? cycle->skip : cycle->outer;
  return cycle;
}

Position position_before_carrying(const Order *order, Position defined) {
  if (defined % MOMENTS_PER_OP != MOMENT_BEFORE || !defined)
    return defined;
  // The block is the entry of a loop's region, or one that branches lead to.
  const Op *parent = order_op_at(order, defined);
  const Block *block = order_op_at(order, defined + MOMENTS_PER_OP)->block;
  bool is_carried = op_is_sequential_loop(parent) || op_flow(parent) == FLOW_PARALLEL;
  return block && block->prev ? defined - 1
         : is_carried         ? op_interval(order, parent).start - 1
                              : defined;
}

Interval order_extent(const Order *order, const Op *op, Position defined) {
  const Cycle *cycle = order_cycle_after(block_order(order, op->block), defined);
  return cycle ? cycle->interval : op_interval(order, op);
}

static int compare_positions(const void *a, const void *b) {
  Position x = *(const Position *)a, y = *(const Position *)b;
  return (x > y) - (x < y);
}

void sort_positions(Context *ctx, IndexVec *positions) {
  bulk_sort(&ctx->scratch, positions->items, positions->count, sizeof(Position), compare_positions);
}

Position last_position_in(const IndexVec *positions, Interval interval) {
  uint32_t low = 0, high = positions->count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (positions->items[middle] <= interval.end)
      low = middle + 1;
    else
      high = middle;
  }
  return low && positions->items[low - 1] >= interval.start ? positions->items[low - 1] : 0;
}
