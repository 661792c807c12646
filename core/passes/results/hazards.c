// Finds the buffers that a copy could not stand for: those of core/analysis/validity.h, poison, and
// those that may have been freed.
#include "core/passes/results/functions.h"

#include "core/analysis/validity.h"
#include "core/support/sweep.h"

// A function's own stack lasts until it has copied its results out.
static bool outlives_its_stack(const Lifetimes *lifetimes, const BufferNode *node) {
  const Summary *callee = summary_of_call(lifetimes->graph->summaries, node->op);
  return callee ? callee->results[node->value->index].origins & ORIGIN_STACK
                : node_outlives_its_scope(lifetimes, node);
}

static Hazards hazards_of_result(const Functions *functions, const Lifetimes *lifetimes,
                                 const BufferNode *node) {
  const Function *callee = function_of(functions, node->op);
  return (node_is_poison(node) || outlives_its_stack(lifetimes, node) ? HAZARD_INVALID : 0) |
         (node_may_be_irregular(functions->ctx, node) ? HAZARD_IRREGULAR : 0) |
         (op_has(node->op, OP_INDIRECT_CALL) ? HAZARD_INDIRECT : 0) |
         (callee ? callee->results[node->value->index].hazards & HAZARDS_OWN : 0);
}

Hazards *find_hazards(const Functions *functions, const Lifetimes *lifetimes) {
  const BufferGraph *graph = lifetimes->graph;
  Hazards *hazards = ARENA_ARRAY(&graph->ctx->scratch, Hazards, graph->nodes.count);
  const uint32_t *is_freed = find_freed(graph);
  SWEEP (i, &graph->ctx->guard, graph->defined) {
    const BufferNode *node = graph->defined.items[i];
    bool is_invalid = is_freed[node->index] || node_may_be_unset(node);
    hazards[node->index] |=
        (is_invalid ? HAZARD_INVALID : 0) |
        (node->value && node->op ? hazards_of_result(functions, lifetimes, node) : 0);
  }
  const Block *entry = op_body(graph->order->root, 0);
  for (uint32_t i = 0; i < entry->arguments.count; i++)
    if (type_is_buffer(block_argument(entry, i)->type))
      hazards[buffer_node(graph, block_argument(entry, i))->index] |=
          hazard_of_slot(argument_slot(i));
  graph_spread_flags(graph, hazards, TO_TARGETS, along_direct_edges);
  return hazards;
}

Hazards hazards_in(const Function *function, Hazards hazards) {
  for (uint32_t slot = 0; slot < ARGUMENT_SLOTS; slot++)
    hazards |= hazards & hazard_of_slot(slot) ? function->given[slot] : 0;
  return hazards & HAZARDS_OWN;
}
