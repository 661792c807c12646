#include "core/buffers/sites.h"

#include "core/ir/dominance.h"
#include "core/ir/handoff.h"

typedef struct Numbering {
  Context *ctx;
  Sites *sites;
  uint32_t position;
} Numbering;

static void number_region(Numbering *numbering, Region *region, Site *above);

static Site *site_at(const Sites *sites, const FlowNode *node) {
  return sites->of_block[node->block_id];
}

static bool runs_once_per_gate(const Site *site) {
  if (site->is_tangled)
    return false;
  if (site == site->entry)
    return op_runs_regions_once(site->gate) && !op_has(site->gate, OP_ISOLATED);
  return site->loop == site->above->loop;
}

// The skips have the lengths of skew binary numbers.
static void link_upwards(Site *site) {
  Site *above = site->above;
  site->skip = above ? above : site;
  if (!above)
    return;
  site->depth = above->depth + 1;
  site->once_depth = runs_once_per_gate(site) ? above->once_depth : site->depth;
  if (above->depth - above->skip->depth == above->skip->depth - above->skip->skip->depth)
    site->skip = above->skip->skip;
}

static void number_block(Numbering *numbering, Site *site) {
  Sites *sites = numbering->sites;
  link_upwards(site);
  site->start = ++numbering->position;
  FOR_EACH_OP (op, site->block) {
    guard_poll(&numbering->ctx->guard);
    VEC_PUSH(&numbering->ctx->scratch, &sites->ops, op);
    sites->before[op->id] = ++numbering->position;
    for (uint32_t i = 0; i < op->region_count; i++)
      number_region(numbering, op->regions[i], site);
    sites->after[op->id] = ++numbering->position;
  }
  site->end = numbering->position;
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
static void find_loops(Context *ctx, const Sites *sites, const FlowGraph *graph) {
  uint32_t *headers = ARENA_ARRAY(&ctx->scratch, uint32_t, graph->reachable_count);
  IndexVec pending = {0};
  for (uint32_t i = graph->reachable_count; i-- > 0;) {
    guard_poll(&ctx->guard);
    const FlowNode *node = graph->nodes[i];
    Site *header = site_at(sites, node);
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
      Site *member = site_at(sites, inner);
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

static void number_graph(Numbering *numbering, Region *region) {
  const Sites *sites = numbering->sites;
  const FlowGraph *graph = flow_graph(numbering->ctx, region);
  bool reducible = is_reducible(graph);
  if (reducible)
    find_loops(numbering->ctx, sites, graph);
  FlowNode **order = dominance_order(numbering->ctx, graph);
  for (uint32_t i = 0; i < graph->count; i++) {
    guard_poll(&numbering->ctx->guard);
    Site *site = site_at(sites, order[i]);
    site->is_tangled |= i > 0 && !(reducible && order[i]->reachable);
    if (order[i]->dominator) {
      site->above = site_at(sites, order[i]->dominator);
      site->gate = site->above->block->last;
    }
    number_block(numbering, site);
  }
  for (uint32_t i = graph->reachable_count; i-- > 1;) {
    guard_poll(&numbering->ctx->guard);
    Site *site = site_at(sites, order[i]);
    if (site->above->end < site->end)
      site->above->end = site->end;
  }
}

static void number_region(Numbering *numbering, Region *region, Site *above) {
  Site *entry = NULL;
  FOR_EACH_BLOCK (block, region) {
    Site *site = ARENA_NEW(&numbering->ctx->scratch, Site);
    entry = entry ? entry : site;
    *site = (Site){.block = block,
                   .above = above,
                   .gate = region->op,
                   .entry = entry,
                   .loop = op_is_sequential_loop(region->op) ? entry : NULL,
                   .is_tangled = op_has(region->op, OP_UNKNOWN | OP_GRAPH_REGIONS)};
    numbering->sites->of_block[block->id] = site;
  }
  if (region->first != region->last)
    number_graph(numbering, region);
  else if (entry)
    number_block(numbering, entry);
}

Sites *sites_of(Context *ctx, Op *root) {
  Sites *sites = ARENA_NEW(&ctx->scratch, Sites);
  sites->counts = ir_number(ctx, root);
  sites->of_block = ARENA_ARRAY(&ctx->scratch, Site *, sites->counts.blocks);
  sites->before = ARENA_ARRAY(&ctx->scratch, uint32_t, sites->counts.ops);
  sites->after = ARENA_ARRAY(&ctx->scratch, uint32_t, sites->counts.ops);
  VEC_RESERVE(&ctx->scratch, &sites->ops, sites->counts.ops);
  Numbering numbering = {ctx, sites};
  for (uint32_t i = 0; i < root->region_count; i++)
    number_region(&numbering, root->regions[i], NULL);
  return sites;
}

Op *op_at_position(const Sites *sites, uint32_t position) {
  uint32_t low = 0, high = sites->ops.count;
  while (high - low > 1) {
    uint32_t middle = low + (high - low) / 2;
    *(sites->before[sites->ops.items[middle]->id] <= position ? &low : &high) = middle;
  }
  return sites->ops.items[low];
}
