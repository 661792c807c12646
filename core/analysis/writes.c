// Finds the ops that may change a buffer, whatever name they have for it.
#include "core/analysis/buffer_graph.h"

#include "core/ir/handoff.h"
#include "core/support/sweep.h"

typedef struct WriteIndex {
  IndexVec *of_class;                // By the index of the leader.
  IndexVec outside[ALIASES_ALL + 1]; // To memory that others may have, by where they first count.
  IndexVec stack_ends; // The terminators that free a stack buffer which is kept somewhere.
} WriteIndex;

// Bufferizing chooses the buffer of a tensor so that no other tensor sees a write to it.
static bool is_of_tensor(const BufferNode *node) {
  const Op *op = node->viewed->op;
  return (node->origins & ORIGIN_TENSOR) && op && op->operand_count == 1 && op_has(op, OP_PURE) &&
         type_is_tensor_like(op_operand_type(op, 0));
}

static Aliases first_counted_in(const BufferNode *node, bool is_restricted) {
  const BufferNode *leader = class_of_node(node);
  if (is_restricted || is_of_tensor(node))
    return ALIASES_ALL;
  if ((leader->class_origins & ORIGINS_OUTSIDE & ~(Origins)(ORIGIN_ARGUMENT | ORIGIN_TENSOR)) ||
      (leader->class_fates & FATE_ESCAPED))
    return ALIASES_NAMED;
  return leader->class_origins & ORIGIN_ARGUMENT ? ALIASES_IN_SIGHT : ALIASES_ALL;
}

// No edge need lead from such a buffer to the name under which it is loaded again.
static IndexVec find_stack_ends(const BufferGraph *graph) {
  Arena *scratch = &graph->ctx->scratch;
  IndexVec ends = {0};
  PtrMap scopes = {0};
  SWEEP (i, scratch->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    if (!node->is_new || !(node->origins & ORIGIN_STACK) || !(node->fates & FATES_KEPT))
      continue;
    Op *scope = node->op->block->region->op;
    while (scope != graph->order->root && !op_has(scope, OP_ALLOCA_SCOPE) &&
           !op_is_sequential_loop(scope))
      scope = scope->block->region->op;
    void **seen = ptr_map_slot(scratch, &scopes, scope);
    for (uint32_t j = 0; !*seen && j < scope->region_count; j++)
      FOR_EACH_BLOCK (block, scope->regions[j])
        if (block->last && !block->last->successor_count)
          VEC_PUSH(scratch, &ends, op_interval(graph->order, block->last).start);
    *seen = scope;
  }
  sort_positions(graph->ctx, &ends);
  return ends;
}

static WriteIndex *index_writes(const BufferGraph *graph) {
  Arena *scratch = &graph->ctx->scratch;
  WriteIndex *index = ARENA_NEW(scratch, WriteIndex);
  index->of_class = ARENA_ARRAY(scratch, IndexVec, graph->nodes.count);
  bool *is_restricted = ARENA_ARRAY(scratch, bool, graph->nodes.count);
  for (uint32_t i = 0; i < graph->uses.count; i++)
    is_restricted[graph->uses.items[i].node->index] |=
        op_property(graph->uses.items[i].op, "restrict") != NULL;
  for (uint32_t i = 0; i < graph->uses.count; i++) {
    guard_poll(scratch->guard);
    const BufferUse *use = &graph->uses.items[i];
    if (!(use->marks & (MARK_WRITE | MARK_FREE)) ||
        (use->node->value && !type_is_buffer(use->node->value->type)))
      continue;
    const BufferNode *leader = class_of_node(use->node);
    Position position = op_interval(graph->order, use->op).start;
    VEC_PUSH(scratch, &index->of_class[leader->index], position);
    Aliases kind = first_counted_in(use->node, is_restricted[use->node->index]);
    if (node_is_outside(leader))
      VEC_PUSH(scratch, &index->outside[kind], position);
  }
  for (uint32_t i = 0; i < graph->calls.count; i++)
    if (summary_of_call(graph->summaries, graph->calls.items[i])->effects &
        (EFFECT_WRITE | EFFECT_FREE))
      VEC_PUSH(scratch, &index->outside[ALIASES_NAMED],
               op_interval(graph->order, graph->calls.items[i]).start);
  sort_positions(graph->ctx, &index->outside[ALIASES_NAMED]);
  index->outside[ALIASES_RESTRICTED] = graph->unnamed_writes;
  index->stack_ends = find_stack_ends(graph);
  return index;
}

Op *graph_last_write(BufferGraph *graph, const BufferNode *node, Interval interval,
                     Aliases aliases) {
  const WriteIndex *index = graph->writes = graph->writes ? graph->writes : index_writes(graph);
  const BufferNode *leader = node ? class_of_node(node) : NULL;
  Position last = leader ? last_position_in(&index->of_class[leader->index], interval) : 0;
  // What unknown code gave may be any allocation that it has seen.
  if (aliases == ALIASES_RESTRICTED && leader && (leader->class_origins & ORIGIN_UNKNOWN))
    aliases = ALIASES_ALL;
  for (Aliases kind = 0; kind <= aliases && (!leader || node_is_let_out(leader)); kind++)
    last = position_later(last, last_position_in(&index->outside[kind], interval));
  if (!node || (node->origins & (ORIGIN_MEMORY | ORIGIN_UNKNOWN)))
    last = position_later(last, last_position_in(&index->stack_ends, interval));
  return last ? order_op_at(graph->order, last) : NULL;
}
