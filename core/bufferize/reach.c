#include "core/bufferize/reach.h"

#include "core/ir/handoff.h"

// A search may always follow a few edges. More of them draw on fuel.
enum { FREE_EDGES = 128, FUEL_PER_BLOCK = 256, FUEL_FLOOR = 1 << 20 };

// Stretches the reach over the cycles of branches that hold `block` and start after `defined`.
static void cross_blocks(const Order *order, Reach *reach, const Block *block, Position defined) {
  const BlockOrder *at = block_order(order, block);
  if (!at->node)
    return;
  reach->conditional = true;
  reach->repeated |= at->region_has_cycles;
  const Cycle *cycle = order_cycle_after(at, position_later(defined, at->entry->interval.start));
  if (!cycle)
    return;
  reach->cycle_region = block->region;
  reach->visit_end = reach->end;
  reach->end = cycle->interval.end;
}

Reach reach_of_use(const Order *order, const Block *definition, const Op *user, Position end) {
  Reach reach = {.end = end, .anchor = user, .definition = definition};
  const Op *op = user;
  for (; op->block->region != definition->region; op = op_parent(op)) {
    const Op *parent = op_parent(op);
    RegionFlow flow = parent->info->row->flow;
    if (flow == FLOW_ONCE || flow == FLOW_BRANCH) {
      reach.conditional |= flow == FLOW_BRANCH;
      cross_blocks(order, &reach, op->block, 0);
      continue;
    }
    reach.end = op_interval(order, parent).end - 1;
    reach.anchor = parent;
    reach.repeated = true;
    reach.conditional = false;
    reach.cycle_region = NULL;
    if (flow != FLOW_FOR && flow != FLOW_WHILE)
      reach.parallel = parent;
    if (flow == FLOW_PAYLOAD)
      reach.payload = parent;
  }
  if (op->block != definition)
    cross_blocks(order, &reach, op->block, block_order(order, definition)->interval.start);
  return reach;
}

static bool may_branch_to(PathSearch *search, const Block *from, const Block *to,
                          const Reach *reach) {
  const Order *order = search->order;
  if (!search->pending) {
    search->pending = ARENA_ARRAY(&order->ctx->scratch, const Block *, order->counts.blocks + 1);
    search->visits = ARENA_ARRAY(&order->ctx->scratch, uint32_t, order->counts.blocks);
    search->fuel = FUEL_FLOOR + (uint64_t)FUEL_PER_BLOCK * order->counts.blocks;
  }
  const Block **pending = search->pending;
  pending[0] = from;
  uint32_t count = 1, edges = 0, visit = ++search->visit;
  for (uint32_t next = 0; next < count; next++) {
    const Op *branch = pending[next]->last;
    for (uint32_t i = 0; i < branch->successor_count; i++) {
      if (++edges > FREE_EDGES) {
        if (!search->fuel)
          return true;
        search->fuel--;
      }
      const Block *block = branch->successors[i];

      if (block == reach->definition || search->visits[block->id] == visit ||
          block_order(order, block)->interval.start > reach->end)
        continue;
      if (block == to)
        return true;
      search->visits[block->id] = visit;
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

bool reach_is_last_visit(PathSearch *search, const Op *op, const Reach *reach) {
  const Region *cycle = reach->cycle_region;
  if (!cycle || op == cycle->op || !op_contains(cycle->op, op))
    return false;
  const Block *block = lift_into(op, cycle->op)->block;
  return block == lift_into(reach->anchor, cycle->op)->block &&
         !may_branch_to(search, block, block, reach);
}

bool reach_may_precede(PathSearch *search, const Op *op, const Reach *reach) {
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
  return from == to || may_branch_to(search, from, to, reach);
}
