#include "core/bufferize/timeline.h"

// A search may always follow a few edges. More of them draw on fuel.
enum { FREE_EDGES = 128, FUEL_PER_BLOCK = 256, FUEL_FLOOR = 1 << 20, LOOP_DEPTH = 64 };

static BlockTime *time_of(const Timeline *timeline, const Block *block) {
  return &timeline->blocks[block->id];
}

static BlockTime *nth_block(const Timeline *timeline, const FlowGraph *graph, uint32_t order) {
  return &timeline->blocks[graph->nodes[order]->block_id];
}

// A branch backwards makes a loop of all blocks between its ends. Loops that overlap are stretched
// until they nest, which also covers graphs that are not reducible.
static void find_loops(Timeline *timeline, const FlowGraph *graph) {
  VEC(BlockTime *) outermost = {0};
  for (uint32_t order = graph->reachable_count; order-- > 0;) {
    guard_poll(&timeline->ctx->guard);
    BlockTime *header = nth_block(timeline, graph, order);
    const FlowNode *last = NULL;
    for (uint32_t i = 0; i < header->node->predecessors.count; i++) {
      const FlowNode *from = header->node->predecessors.items[i];
      if (from->order >= (last ? last->order : order))
        last = from;
    }
    if (!last)
      continue;
    while (outermost.count && VEC_LAST(&outermost)->node->order <= last->order) {
      BlockTime *inner = VEC_POP(&outermost);
      inner->outer_loop = header;
      if (inner->loop_last->node->order > last->order)
        last = inner->loop_last->node;
    }
    header->loop_last = &timeline->blocks[last->block_id];
    VEC_PUSH(&timeline->ctx->scratch, &outermost, header);
  }
  BlockTime *loop = NULL;
  for (uint32_t order = 0; order < graph->reachable_count; order++) {
    guard_poll(&timeline->ctx->guard);
    BlockTime *block = nth_block(timeline, graph, order);
    while (loop && loop->loop_last->node->order < order)
      loop = loop->outer_loop;
    block->loop = loop = block->loop_last ? block : loop;
    block->region_has_loops = outermost.count > 0;
  }
}

static void order_blocks(Timeline *timeline, const Region *region) {
  const FlowGraph *graph = flow_graph(timeline->ctx, region);
  flow_erase_unreachable(graph);
  for (uint32_t order = 0; order < graph->reachable_count; order++) {
    guard_poll(&timeline->ctx->guard);
    nth_block(timeline, graph, order)->node = graph->nodes[order];
    nth_block(timeline, graph, order)->graph = graph;
  }
  find_loops(timeline, graph);
}

Block *timeline_next_block(const Timeline *timeline, const Region *region, const Block *block) {
  if (!block)
    return region->first;
  const BlockTime *time = time_of(timeline, block);
  if (!time->node || time->node->order + 1 == time->graph->reachable_count)
    return NULL;
  return time->graph->nodes[time->node->order + 1]->block;
}

static Time time_op(Timeline *timeline, const Op *op, Time now, bool is_root) {
  guard_poll(&timeline->ctx->guard);
  timeline->ops[op->id].start = now;
  for (uint32_t i = 0; i < op->region_count && (is_root || !op_has(op, OP_ISOLATED)); i++) {
    const Region *region = op->regions[i];
    if (region->first != region->last)
      order_blocks(timeline, region);
    for (const Block *block = NULL; (block = timeline_next_block(timeline, region, block));) {
      now += MOMENTS_PER_OP;
      time_of(timeline, block)->interval.start = now;
      FOR_EACH_OP (nested, block)
        now = time_op(timeline, nested, now + MOMENTS_PER_OP, false);
      now += MOMENTS_PER_OP;
      time_of(timeline, block)->interval.end = now;
    }
  }
  timeline->ops[op->id].end = now + MOMENT_RESULT;
  return now;
}

void timeline_build(Context *ctx, Timeline *timeline, Op *root) {
  IrCounts counts = ir_number_unit(ctx, root);
  if ((uint64_t)counts.ops + 2 * (uint64_t)counts.blocks >= END_OF_TIME / MOMENTS_PER_OP)
    guard_stop(&ctx->guard, STOP_MEMORY);
  *timeline = (Timeline){.ctx = ctx,
                         .counts = counts,
                         .ops = ARENA_ARRAY(&ctx->scratch, Interval, counts.ops),
                         .blocks = ARENA_ARRAY(&ctx->scratch, BlockTime, counts.blocks),
                         .fuel = FUEL_FLOOR + (uint64_t)FUEL_PER_BLOCK * counts.blocks};
  time_op(timeline, root, MOMENTS_PER_OP, true);
}

// Stretches the reach over the loops of branches that hold `block` and start after `defined`.
static void cross_blocks(const Timeline *timeline, Reach *reach, const Block *block, Time defined) {
  const BlockTime *time = time_of(timeline, block);
  if (!time->node)
    return;
  reach->conditional = true;
  reach->repeated |= time->region_has_loops;
  unsigned depth = 0;
  Time visit_end = reach->end;
  for (const BlockTime *loop = time->loop; loop && loop->interval.start > defined;
       loop = loop->outer_loop) {
    reach->cycle_region = block->region;
    reach->visit_end = visit_end;
    reach->end = loop->loop_last->interval.end;
    if (++depth == LOOP_DEPTH) {
      reach->end = timeline->ops[block->region->op->id].end - 1;
      break;
    }
  }
}

Reach timeline_reach(const Timeline *timeline, const Block *definition, const Op *user, Time end) {
  Reach reach = {.end = end, .anchor = user, .definition = definition};
  const Op *op = user;
  for (; op->block->region != definition->region; op = op_parent(op)) {
    const Op *parent = op_parent(op);
    RegionFlow flow = parent->info->row->flow;
    if (flow == FLOW_ONCE || flow == FLOW_BRANCH) {
      reach.conditional |= flow == FLOW_BRANCH;
      cross_blocks(timeline, &reach, op->block, 0);
      continue;
    }
    reach.end = timeline->ops[parent->id].end - 1;
    reach.anchor = parent;
    reach.repeated = true;
    reach.conditional = false;
    reach.cycle_region = NULL;
    if (flow != FLOW_FOR && flow != FLOW_WHILE)
      reach.parallel = parent;
  }
  if (op->block != definition)
    cross_blocks(timeline, &reach, op->block, time_of(timeline, definition)->interval.start);
  return reach;
}

static bool may_branch_to(Timeline *timeline, const Block *from, const Block *to,
                          const Reach *reach) {
  if (!timeline->pending)
    timeline->pending =
        ARENA_ARRAY(&timeline->ctx->scratch, const Block *, timeline->counts.blocks + 1);
  const Block **pending = timeline->pending;
  pending[0] = from;
  uint32_t count = 1, edges = 0, visit = ++timeline->visits;
  for (uint32_t next = 0; next < count; next++) {
    const Op *branch = pending[next]->last;
    for (uint32_t i = 0; i < branch->successor_count; i++) {
      if (++edges > FREE_EDGES) {
        if (!timeline->fuel)
          return true;
        timeline->fuel--;
      }
      const Block *block = branch->successors[i];
      BlockTime *time = time_of(timeline, block);
      if (block == reach->definition || time->visit == visit || time->interval.start > reach->end)
        continue;
      if (block == to)
        return true;
      time->visit = visit;
      pending[count++] = block;
    }
  }
  return false;
}

// The op itself or its ancestor that lies directly in `parent`.
static const Op *lift_into(const Op *op, const Op *parent) {
  while (op_parent(op) != parent)
    op = op_parent(op);
  return op;
}

bool timeline_is_last_visit(Timeline *timeline, const Op *op, const Reach *reach) {
  const Region *cycle = reach->cycle_region;
  if (!cycle || op == cycle->op || !op_contains(cycle->op, op))
    return false;
  const Block *block = lift_into(op, cycle->op)->block;
  return block == lift_into(reach->anchor, cycle->op)->block &&
         !may_branch_to(timeline, block, block, reach);
}

bool timeline_may_precede(Timeline *timeline, const Op *op, const Reach *reach) {
  if (!reach->conditional || op_contains(reach->anchor, op) || op_contains(op, reach->anchor))
    return true;
  const Op *common = op_parent(op);
  while (!op_contains(common, reach->anchor))
    common = op_parent(common);
  const Region *cycle = reach->cycle_region;
  if (cycle && common != cycle->op && op_contains(cycle->op, common))
    return true;
  const Block *from = lift_into(op, common)->block, *to = lift_into(reach->anchor, common)->block;
  if (from->region != to->region)
    return common->info->row->flow != FLOW_BRANCH;
  return from == to || may_branch_to(timeline, from, to, reach);
}
