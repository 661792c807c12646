// The ways in which facts travel along the edges of a buffer graph.
#include "core/analysis/buffer_graph.h"
#include "core/support/sweep.h"

uint32_t along_any_edge(const Edge *edge, uint32_t flags) {
  (void)edge;
  return flags;
}

uint32_t along_direct_edges(const Edge *edge, uint32_t flags) {
  return edge_is_direct(edge) ? flags : 0;
}

uint32_t along_values(const Edge *edge, uint32_t flags) {
  return edge->kind == EDGE_HOLDER ? 0 : flags;
}

// What a flood carries: flags that add up, or a position that only the first flood to come sets.
typedef struct Flood {
  const BufferGraph *graph;
  uint32_t *facts;
  bool *is_set; // NULL for flags.
  Direction direction;
  EdgeFilter *filter;
  BufferNodeVec pending;
} Flood;

static void flood_from(Flood *flood, BufferNode *start) {
  Arena *scratch = &flood->graph->ctx->scratch;
  bool is_forwards = flood->direction == TO_TARGETS;
  for (const BufferNode *node = start; node;
       node = flood->pending.count ? VEC_POP(&flood->pending) : NULL) {
    guard_poll(scratch->guard);
    uint32_t fact = flood->facts[node->index];
    for (const Edge *edge = is_forwards ? node->targets : node->sources; edge;
         edge = is_forwards ? edge->next_target : edge->next_source) {
      BufferNode *next = is_forwards ? edge->to : edge->from;
      uint32_t *known = &flood->facts[next->index];
      uint32_t crossing = flood->filter(edge, flood->is_set ? UINT32_MAX : fact);
      if (flood->is_set ? !crossing || flood->is_set[next->index] : !(crossing & ~*known))
        continue;
      *known = flood->is_set ? fact : *known | crossing;
      if (flood->is_set)
        flood->is_set[next->index] = true;
      VEC_PUSH(scratch, &flood->pending, next);
    }
  }
}

// A node gains each flag once, so this is linear.
void graph_spread_flags(const BufferGraph *graph, uint32_t *flags, Direction direction,
                        EdgeFilter *filter) {
  Flood flood = {graph, .direction = direction, .filter = filter};
  flood.facts = flags;
  for (uint32_t i = 0, count = graph->nodes.count; i < count; i++) {
    uint32_t index = direction == TO_TARGETS ? i : count - 1 - i;
    if (flags[index])
      flood_from(&flood, graph->nodes.items[index]);
  }
}

void graph_spread_from(const BufferGraph *graph, uint32_t *flags, BufferNode *node,
                       Direction direction, EdgeFilter *filter) {
  BufferNode *room[32];
  flood_from(&(Flood){graph, flags, NULL, direction, filter, VEC_ON(room)}, node);
}

// The winning positions flood first, so no node is set twice.
void graph_spread_positions(const BufferGraph *graph, Position *positions, Direction direction,
                            Extreme extreme, EdgeFilter *filter) {
  Arena *scratch = &graph->ctx->scratch;
  ArenaMark mark = arena_mark(scratch);
  uint32_t slots = op_interval(graph->order, graph->order->root).end / MOMENTS_PER_OP + 1;
  // Lists of the nodes in each slot, by their indices plus one.
  uint32_t *heads = ARENA_ARRAY(scratch, uint32_t, slots),
           *next = ARENA_ARRAY(scratch, uint32_t, graph->nodes.count);
  for (uint32_t i = 0; i < graph->nodes.count; i++) {
    if (!positions[i])
      continue;
    next[i] = heads[positions[i] / MOMENTS_PER_OP];
    heads[positions[i] / MOMENTS_PER_OP] = i + 1;
  }
  Flood flood = {graph, NULL, ARENA_ARRAY(scratch, bool, graph->nodes.count), direction, filter};
  flood.facts = positions;
  for (uint32_t i = 0; i < slots; i++)
    for (uint32_t at = heads[extreme == EARLIEST ? i : slots - 1 - i]; at; at = next[at - 1]) {
      if (flood.is_set[at - 1])
        continue;
      flood.is_set[at - 1] = true;
      flood_from(&flood, graph->nodes.items[at - 1]);
    }
  arena_rewind(scratch, mark);
}

// Roots

// Loops that still change each other's roots after this many sweeps all count as drifting.
enum { SWEEPS = 8 };

typedef struct Roots {
  const BufferGraph *graph;
  Marks views;
  BufferNode **of_node;
  bool *drifts; // A loop brings it back as another buffer.
} Roots;

// Until a loop is seen to drift, its way back is ignored.
static BufferNode *root_of(const Roots *roots, BufferNode *node) {
  const Order *order = roots->graph->order;
  const BufferNode *carried = node_carried(node);
  if (carried)
    return roots->of_node[carried->index] == carried ? node : roots->of_node[carried->index];
  if (!node->value || node->is_new || roots->drifts[node->index])
    return node;
  BufferNode *agreed = NULL;
  for (const Edge *edge = node->sources; edge; edge = edge->next_source) {
    if (edge->kind == EDGE_VIEW)
      return roots->views == MARK_VIEWED || (edge->view & roots->views)
                 ? roots->of_node[edge->from->index]
                 : node;
    if (edge->kind == EDGE_HOLDER || edge_leads_back(roots->graph, edge))
      continue;
    if (edge->kind != EDGE_HANDOFF || (agreed && roots->of_node[edge->from->index] != agreed))
      return node;
    agreed = roots->of_node[edge->from->index];
  }
  if (!agreed || node->is_opaque)
    return node;
  const Block *block = value_block(node->value);
  const Op *holder = node->op ? node->op : block->prev ? NULL : block_parent(block);
  return !holder || agreed->defined < op_interval(order, holder).start ? agreed : node;
}

BufferNode **graph_find_roots(const BufferGraph *graph, Marks views) {
  Arena *scratch = &graph->ctx->scratch;
  Roots roots = {graph, views,
                 arena_copy(scratch, graph->nodes.items, graph->nodes.count * sizeof(BufferNode *)),
                 ARENA_ARRAY(scratch, bool, graph->nodes.count)};
  for (unsigned sweep = 1, drifted = 1; drifted; sweep++) {
    SWEEP (i, scratch->guard, graph->defined)
      roots.of_node[graph->defined.items[i]->index] = root_of(&roots, graph->defined.items[i]);
    drifted = 0;
    SWEEP (i, scratch->guard, graph->edges) {
      const Edge *edge = graph->edges.items[i];
      const BufferNode *root = roots.of_node[edge->to->index];
      if (root != edge->to && edge_leads_back(graph, edge) &&
          (sweep == SWEEPS || roots.of_node[edge->from->index] != root))
        drifted = roots.drifts[edge->to->index] = true;
    }
  }
  return roots.of_node;
}
