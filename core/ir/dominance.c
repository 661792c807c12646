#include "core/ir/dominance.h"

#include "core/support/dominators.h"
#include "core/support/sweep.h"

FlowNode *flow_node(const FlowGraph *graph, const Block *block) {
  FlowNode *node = block->position < graph->count ? graph->by_position[block->position] : NULL;
  return node && node->block == block ? node : NULL;
}

bool flow_dominates(const FlowNode *a, const FlowNode *b) {
  return !b->reachable ||
         (a->reachable && a->tree_first <= b->tree_first && b->tree_first <= a->tree_last);
}

void flow_erase_unreachable(const FlowGraph *graph) {
  for (uint32_t i = graph->reachable_count; i < graph->count; i++) {
    Block *block = graph->nodes[i]->block;
    while (block->last)
      op_erase(block->last);
    block_detach(block);
  }
}

// What a graph needs of a region, read in one sweep.
typedef struct Outline {
  BlockVec blocks, successors;
  IndexVec ids, starts;
} Outline;

static Outline outline_of(Context *ctx, const Region *region) {
  Arena *arena = &ctx->scratch;
  Outline outline = {0};
  VEC_PUSH(arena, &outline.starts, 0);
  FOR_EACH_BLOCK (block, region) {
    guard_poll(&ctx->guard);
    block->position = outline.blocks.count;
    VEC_PUSH(arena, &outline.blocks, block);
    VEC_PUSH(arena, &outline.ids, block->id);
    for (uint32_t i = 0; block->last && i < block->last->successor_count; i++)
      VEC_PUSH(arena, &outline.successors, block->last->successors[i]);
    VEC_PUSH(arena, &outline.starts, outline.successors.count);
  }
  return outline;
}

static Digraph digraph_of(Context *ctx, const Outline *outline) {
  uint32_t *targets = ARENA_ARRAY(&ctx->scratch, uint32_t, outline->successors.count);
  SWEEP (i, &ctx->guard, outline->successors) {
    const Block *target = outline->successors.items[i];
    bool is_inside = target->position < outline->blocks.count &&
                     outline->blocks.items[target->position] == target;
    targets[i] = is_inside ? target->position : NO_VERTEX;
  }
  return (Digraph){outline->blocks.count, outline->starts.items, targets};
}

static FlowNode *place_node(FlowGraph *graph, const Outline *outline, FlowNode *nodes,
                            uint32_t position) {
  FlowNode *node = &nodes[graph->count];
  *node = (FlowNode){.block = outline->blocks.items[position],
                     .block_id = outline->ids.items[position],
                     .order = graph->count};
  return graph->nodes[graph->count++] = graph->by_position[position] = node;
}

FlowGraph *flow_graph(Context *ctx, const Region *region) {
  Arena *arena = &ctx->scratch;
  FlowGraph *graph = ARENA_NEW(arena, FlowGraph);
  if (!region->first)
    return graph;
  Outline outline = outline_of(ctx, region);
  Dominators tree = find_dominators(arena, digraph_of(ctx, &outline));
  uint32_t count = outline.blocks.count;
  FlowNode *nodes = arena_alloc_raw(arena, count * sizeof(FlowNode));
  FlowNode **sources = ARENA_ARRAY(arena, FlowNode *, outline.successors.count);
  graph->nodes = ARENA_ARRAY(arena, FlowNode *, count);
  graph->by_position = ARENA_ARRAY(arena, FlowNode *, count);
  graph->reachable_count = tree.count;
  for (uint32_t rank = 0, edge = 0; rank < tree.count; rank++) {
    guard_poll(&ctx->guard);
    const RankedVertex *vertex = &tree.ranked[rank];
    FlowNode *node = place_node(graph, &outline, nodes, vertex->vertex);
    node->reachable = true;
    node->dominator = rank ? &nodes[vertex->dominator] : NULL;
    node->tree_first = vertex->tree_first;
    node->tree_last = vertex->tree_last;
    node->predecessors.items = &sources[edge];
    node->predecessors.count = node->predecessors.capacity = vertex->sources_end - edge;
    for (; edge < vertex->sources_end; edge++)
      sources[edge] = &nodes[tree.sources[edge]];
  }
  for (uint32_t position = 0; graph->count < count; position++) {
    guard_poll(&ctx->guard);
    if (!graph->by_position[position])
      place_node(graph, &outline, nodes, position);
  }
  return graph;
}
