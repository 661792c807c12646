// Finds the buffers that a copy could not stand for: those of core/analysis/validity.h, poison, and
// those that may have been freed.
#include "core/passes/results/functions.h"

#include "core/analysis/validity.h"
#include "core/ir/edit.h"
#include "core/ir/handoff.h"
#include "core/support/sweep.h"

// Whether `later`, which comes after `op` in the order, may also run after it in one iteration.
static bool may_follow(const Op *op, Op *later) {
  while (!op_contains(op_parent(op), later))
    op = op_parent(op);
  return op_ancestor_in_region(later, op->block->region)
             ? op_ancestor_in(later, op->block) || op->block->last->successor_count
             : !op_runs_regions_once(op_parent(op));
}

// Whether a free under another name may be of this allocation on a path that returns it.
static bool may_be_freed_by_alias(const BufferGraph *graph, const BufferNode *node) {
  return node->is_new && node->op && (node->fates & FATE_FREED) &&
         ((node->fates & FATE_HELD) ||
          (!(node->fates & FATE_RELEASED) && node_is_always_returned(graph, node)));
}

// Whether the use hands a buffer to another function after a free under any name. A callee may be
// what frees it, through another argument.
static bool passes_on_stale(const BufferGraph *graph, const Position *from, const BufferUse *use) {
  return (op_has(use->op, OP_CALL | OP_INDIRECT_CALL) ||
          (op_parent(use->op) == graph->order->root && op_has(use->op, OP_RETURN_LIKE) &&
           (use->node->origins & ORIGIN_ARGUMENT))) &&
         may_be_stale(from, use->node, op_interval(graph->order, use->op).start);
}

static void find_freed(const BufferGraph *graph, Hazards *hazards) {
  Arena *scratch = &graph->ctx->scratch;
  const Op **last_frees = ARENA_ARRAY(scratch, const Op *, graph->nodes.count);
  BufferNode **roots = graph_find_roots(graph, MARK_VIEWED);
  bool is_settled = op_attribute(graph->order->root, DEALLOCATED_ATTRIBUTE);
  const Position *from = is_settled ? NULL : find_first_frees(graph, false, 0);
  for (uint32_t i = 0; i < graph->buffer_use_count; i++) {
    guard_poll(scratch->guard);
    const BufferUse *use = &graph->uses.items[i];
    const Op **last_free = &last_frees[roots[use->node->index]->index];
    const Op *escape = use->node->viewed->first_escape;
    // What it has become by then may be returned.
    if ((use->marks & MARK_FREE) && !is_settled && escape && escape != use->op &&
        op_interval(graph->order, escape).start < op_interval(graph->order, use->op).start &&
        may_follow(escape, use->op))
      hazards[use->node->viewed->index] = HAZARD_INVALID;
    if (passes_on_stale(graph, from, use))
      hazards[use->node->index] = HAZARD_INVALID;
    if (use->marks & MARK_FREE)
      *last_free = use->op;
    else if (*last_free && *last_free != use->op && may_follow(*last_free, use->op))
      hazards[use->node->index] = HAZARD_INVALID;
  }
}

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
  if (graph->all_fates & FATE_FREED)
    find_freed(graph, hazards);
  SWEEP (i, &graph->ctx->guard, graph->defined) {
    const BufferNode *node = graph->defined.items[i];
    bool is_invalid = may_be_freed_by_alias(graph, node) || node_may_be_unset(node);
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
