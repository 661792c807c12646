#include "core/bufferize/reach.h"

#include "core/ir/handoff.h"

// A search may always follow a few edges. More of them draw on fuel.
enum { FREE_EDGES = 128 };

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

// The mirrored order

typedef struct ForwardEdge {
  const BlockOrder *from;
  struct ForwardEdge *next;
} ForwardEdge;

typedef struct Mirror {
  Position start;  // Of the block, or 0 until it is placed.
  Position latest; // That may lead to its start, other than round a cycle that holds it.
  ForwardEdge *edges, *unvisited; // Those that lead to it, from the latest to the earliest.
} Mirror;

static Mirror *mirror_of(const PathSearch *search, const BlockOrder *at) {
  return &search->mirrors[at->block->id];
}

static Position mirrored_in(const PathSearch *search, const BlockOrder *at, Position position) {
  return mirror_of(search, at)->start + (position - at->interval.start);
}

// Each block follows those that branch forwards to it, and otherwise later blocks come first.
static void place_blocks(PathSearch *search, const Region *region, Position start) {
  const Order *order = search->order;
  uint32_t count = 0;
  FOR_EACH_BLOCK_IN_ORDER(at, order, region) {
    guard_poll(&order->ctx->guard);
    search->pending[count++] = at->block;
    const Op *branch = at->block->last;
    for (uint32_t i = 0; branch && i < branch->successor_count; i++) {
      const BlockOrder *to = block_order(order, branch->successors[i]);
      Mirror *mirror = mirror_of(search, to);
      if (to->interval.start > at->interval.start)
        mirror->edges = mirror->unvisited = arena_copy(
            &order->ctx->scratch, &(ForwardEdge){at, mirror->edges}, sizeof(ForwardEdge));
    }
  }
  while (count) {
    guard_poll(&order->ctx->guard);
    const BlockOrder *at = block_order(order, search->pending[count - 1]);
    Mirror *mirror = mirror_of(search, at);
    if (mirror->unvisited) {
      search->pending[count++] = mirror->unvisited->from->block;
      mirror->unvisited = mirror->unvisited->next;
      continue;
    }
    count--;
    if (!mirror->start) {
      mirror->start = start;
      start += at->interval.end - at->interval.start + 1;
    }
  }
}

static Position latest_through(const PathSearch *search, const BlockOrder *at, Position position) {
  return position_later(mirror_of(search, at)->latest, mirrored_in(search, at, position));
}

// `cycles` has for each cycle the latest position that may lead to any of its blocks.
static Position *latest_of_cycle(const PathSearch *search, PtrMap *cycles, const Cycle *cycle) {
  Arena *arena = &search->order->ctx->scratch;
  void **slot = ptr_map_slot(arena, cycles, cycle);
  if (!*slot)
    *slot = ARENA_NEW(arena, Position);
  return *slot;
}

// An edge that leaves a cycle may follow all that is in the cycle.
static Position latest_by_edge(const PathSearch *search, PtrMap *cycles, const BlockOrder *from,
                               Position to) {
  const Cycle *left = NULL;
  for (const Cycle *cycle = from->cycle; cycle->depth && cycle->interval.end < to;) {
    left = cycle;
    cycle = cycle->skip->depth && cycle->skip->interval.end < to ? cycle->skip : cycle->outer;
  }
  return left ? *latest_of_cycle(search, cycles, left)
              : latest_through(search, from, from->interval.end);
}

static void note_in_cycles(const PathSearch *search, PtrMap *cycles, const BlockOrder *at) {
  Position latest = latest_through(search, at, at->interval.end);
  for (const Cycle *cycle = at->cycle; cycle->region == at->block->region; cycle = cycle->outer) {
    Position *known = latest_of_cycle(search, cycles, cycle);
    *known = latest = position_later(*known, latest);
    if (!at->next || cycle->interval.end >= at->next->interval.start)
      break;
  }
}

// `start` is the mirrored start of the op.
static void mirror_regions(PathSearch *search, const Op *op, Position start, Position latest) {
  const Order *order = search->order;
  Interval whole = op_interval(order, op);
  for (uint32_t i = 0; i < op->region_count; i++) {
    const Region *region = op->regions[i];
    if (!region->first)
      continue;
    Interval own = region_interval(order, region);
    place_blocks(search, region,
                 start +
                     (op_flow(op) == FLOW_BRANCH ? whole.end - own.end : own.start - whole.start));
    PtrMap cycles = {0};
    FOR_EACH_BLOCK_IN_ORDER(at, order, region) {
      Mirror *mirror = mirror_of(search, at);
      mirror->latest = position_later(latest, start + MOMENT_RESULT);
      for (const ForwardEdge *edge = mirror->edges; edge; edge = edge->next)
        mirror->latest = position_later(
            mirror->latest, latest_by_edge(search, &cycles, edge->from, at->interval.start));
      note_in_cycles(search, &cycles, at);
      FOR_EACH_OP (nested, at->block) {
        guard_poll(&order->ctx->guard);
        if (nested->region_count && !op_has(nested, OP_ISOLATED))
          mirror_regions(search, nested, mirrored_in(search, at, op_interval(order, nested).start),
                         mirror->latest);
      }
    }
  }
}

// Most units never search.
static void prepare(PathSearch *search) {
  if (search->mirrors)
    return;
  const Order *order = search->order;
  Arena *arena = &order->ctx->scratch;
  search->pending = ARENA_ARRAY(arena, const Block *, (2 * (size_t)order->counts.blocks) + 1);
  search->visits = ARENA_ARRAY(arena, uint32_t, order->counts.blocks);
  search->mirrors = ARENA_ARRAY(arena, Mirror, order->counts.blocks);
  mirror_regions(search, order->root, op_interval(order, order->root).start, 0);
}

Position mirrored_position(PathSearch *search, const Op *op, Position position) {
  prepare(search);
  return mirrored_in(search, block_order(search->order, op->block), position);
}

Position reach_mirrored_end(PathSearch *search, const Reach *reach) {
  prepare(search);
  if (reach->cycle_region || reach->end == LAST_POSITION)
    return LAST_POSITION;
  return latest_through(search, block_order(search->order, reach->anchor->block),
                        op_interval(search->order, reach->anchor).end);
}

// Searches along branches

// Whether all paths from the definition to `to` go through `block`.
static bool lies_on_the_way(const Order *order, const Block *block, const Block *to,
                            const Reach *reach) {
  const BlockOrder *at = block_order(order, block);
  Position goal = block_order(order, to)->interval.start;
  return at->interval.start <= goal && goal <= at->dominated_end &&
         (!reach->definition ||
          at->interval.start >= block_order(order, reach->definition)->interval.start);
}

static bool may_branch_to(PathSearch *search, const Block *from, const Block *to,
                          const Reach *reach) {
  const Order *order = search->order;
  if (from != to && lies_on_the_way(order, from, to, reach))
    return true;
  Position mirrored_end = reach_mirrored_end(search, reach);
  const Block **pending = search->pending;
  pending[0] = from;
  uint32_t count = 1, edges = 0, visit = ++search->visit;
  for (uint32_t next = 0; next < count; next++) {
    const Op *branch = pending[next]->last;
    for (uint32_t i = 0; i < branch->successor_count; i++) {
      if (++edges > FREE_EDGES) {
        if (!*search->fuel)
          return search->gave_up = true;
        --*search->fuel;
      }
      const Block *block = branch->successors[i];
      if (block == reach->definition || search->visits[block->id] == visit ||
          block_order(order, block)->interval.start > reach->end ||
          search->mirrors[block->id].start > mirrored_end)
        continue;
      if (block == to || lies_on_the_way(order, block, to, reach))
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
