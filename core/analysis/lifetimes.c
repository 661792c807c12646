#include "core/analysis/lifetimes.h"

#include "core/support/sweep.h"

// Families

static void join_family(Arena *scratch, BufferNodeVec *pending, Family **families, BufferNode *node,
                        Family *family) {
  if (families[node->index] || !(node->fates & FATE_FREED))
    return;
  families[node->index] = family;
  family->allocations += node->is_new;
  family->is_open |= (node->origins & (ORIGIN_ARGUMENT | ORIGIN_UNSEEN)) != 0;
  family->fates |= node->fates;

  VEC_PUSH(scratch, pending, node);
}

static void gather_family(Arena *scratch, BufferNodeVec *pending, Family **families,
                          BufferNode *seed) {
  Family *family = ARENA_NEW(scratch, Family);
  join_family(scratch, pending, families, seed, family);
  while (pending->count) {
    guard_poll(scratch->guard);
    const BufferNode *node = VEC_POP(pending);
    for (const Edge *edge = node->sources; edge; edge = edge->next_source)
      if (edge->kind != EDGE_HOLDER)
        join_family(scratch, pending, families, edge->from, family);
    for (const Edge *edge = node->targets; edge; edge = edge->next_target)
      if (edge->kind != EDGE_HOLDER)
        join_family(scratch, pending, families, edge->to, family);
  }
}

Family **find_families(const BufferGraph *graph) {
  Arena *scratch = &graph->ctx->scratch;
  Family **families = ARENA_ARRAY(scratch, Family *, graph->nodes.count);
  BufferNodeVec pending = {0};
  for (uint32_t i = 0; (graph->all_fates & FATE_FREED) && i < graph->uses.count; i++) {
    guard_poll(scratch->guard);
    const BufferUse *use = &graph->uses.items[i];
    if (!(use->marks & MARK_FREE) || !(use->node->fates & FATE_FREED))
      continue;
    if (!families[use->node->index])
      gather_family(scratch, &pending, families, use->node);
    Family *family = families[use->node->index];
    if (op_only_frees(use->op) && type_is_buffer(use->node->value->type))
      VEC_PUSH(scratch, &family->frees, use->op);
    else
      family->is_open = true;
  }
  for (uint32_t i = 0; (graph->all_origins & ORIGIN_POOLED) && i < graph->nodes.count; i++)
    if (!families[i] && (graph->nodes.items[i]->fates & FATE_FREED))
      gather_family(scratch, &pending, families, graph->nodes.items[i]);
  return families;
}

// Positions

typedef enum Fact { LAST_USE, FIRST_ACCESS, LAST_ACCESS, FIRST_ALIAS, LAST_ALIAS, FACT_COUNT } Fact;

static void note_use(Position *const *facts, const BufferNode *node, Position position,
                     bool is_access) {
  uint32_t i = node->index;
  facts[LAST_USE][i] = position_later(facts[LAST_USE][i], position);
  if (!is_access)
    return;
  facts[LAST_ACCESS][i] = position_later(facts[LAST_ACCESS][i], position);
  if (!facts[FIRST_ACCESS][i] || position < facts[FIRST_ACCESS][i])
    facts[FIRST_ACCESS][i] = position;
}

Lifetimes *lifetimes_of(BufferGraph *graph) {
  Arena *scratch = &graph->ctx->scratch;
  Lifetimes *lifetimes = ARENA_NEW(scratch, Lifetimes);
  *lifetimes = (Lifetimes){graph, graph->order, ARENA_ARRAY(scratch, Lifetime, graph->nodes.count)};
  Family **families = find_families(graph);
  ArenaMark mark = arena_mark(scratch);
  Position *facts[FACT_COUNT];
  for (Fact fact = 0; fact < FACT_COUNT; fact++)
    facts[fact] = ARENA_ARRAY(scratch, Position, graph->nodes.count);

  for (uint32_t i = 0; i < graph->uses.count; i++) {
    guard_poll(scratch->guard);
    const BufferUse *use = &graph->uses.items[i];
    bool only_frees = (use->marks & MARK_FREE) && op_only_frees(use->op);
    bool only_views = (use->marks & MARK_VIEWED) && !(use->marks & (MARK_READ | MARK_WRITE));
    if (!only_frees || (use->node->fates & FATE_FREED_INDIRECTLY))
      note_use(facts, use->node, op_interval(graph->order, use->op).start,
               !only_frees && !only_views);
  }
  SWEEP (i, scratch->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    Position unknown = graph->all_fates & FATES_UNSEEN ? last_unknown_access(graph, node) : 0;
    if (unknown)
      note_use(facts, node, unknown, true);
    facts[FIRST_ALIAS][i] = facts[LAST_ALIAS][i] = node->value ? node->defined : 0;
  }
  for (Fact fact = 0; fact < FACT_COUNT; fact++)
    graph_spread_positions(graph, facts[fact], TO_SOURCES,
                           fact == FIRST_ACCESS || fact == FIRST_ALIAS ? EARLIEST : LATEST,
                           along_any_edge);
  for (uint32_t i = 0; i < graph->nodes.count; i++)
    lifetimes->of_node[i] = (Lifetime){graph->nodes.items[i],
                                       facts[LAST_USE][i],
                                       facts[FIRST_ACCESS][i],
                                       facts[LAST_ACCESS][i],
                                       facts[FIRST_ALIAS][i],
                                       facts[LAST_ALIAS][i],
                                       families[i]};
  arena_rewind(scratch, mark);
  return lifetimes;
}

static Interval extent_at(const Order *order, Position position, Position defined) {
  const Op *op = order_op_at(order, position);
  return op == order->root ? (Interval){position, position} : order_extent(order, op, defined);
}

Interval live_range_of(const Lifetimes *lifetimes, const Lifetime *lifetime) {
  Position defined = lifetime->first_alias, first = lifetime->first_access,
           last = lifetime->last_access;
  if (!first)
    first = last = position_later(lifetime->last_use, defined);
  if (lifetime_is_carried(lifetime))
    defined = position_before_carrying(lifetimes->order, defined);
  return (Interval){extent_at(lifetimes->order, first, defined).start,
                    extent_at(lifetimes->order, last, defined).end};
}
