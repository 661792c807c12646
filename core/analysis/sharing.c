#include "core/analysis/sharing.h"

#include "core/ir/layout.h"
#include "core/support/sweep.h"

// A name is a value with the views that ops other than calls take of it. One that is the only name
// of its memory can be given to a call for the last time, and the call's result is then the only
// one.
typedef struct Name {
  struct Name *owner;              // The name that this node is part of.
  Position last_use, first_escape; // The second is 0 if there is none.

  uint32_t successors; // The other names that it may become.
  bool is_only;
} Name;

static bool is_plain_view(const Edge *edge) {
  return edge->kind == EDGE_VIEW && !op_has(edge->to->op, OP_CALL);
}

static Name *find_names(const BufferGraph *graph) {
  Name *names = ARENA_ARRAY(&graph->ctx->scratch, Name, graph->nodes.count);
  for (uint32_t i = 0; i < graph->nodes.count; i++) {
    const BufferNode *node = graph->nodes.items[i];
    names[i] =
        (Name){&names[i], .is_only = node->is_new && !node->sources &&
                                     !(node->origins &
                                       ~(Origins)(ORIGIN_HEAP | ORIGIN_STACK | ORIGIN_BORROWED)) &&
                                     !op_has(node->op, OP_CALL)};
  }
  SWEEP (i, &graph->ctx->guard, graph->edges) {
    const Edge *edge = graph->edges.items[i];
    if (is_plain_view(edge))
      names[edge->to->index].owner = names[edge->from->index].owner;
    else
      names[edge->from->index].owner->successors++;
  }
  for (uint32_t i = 0; i < graph->uses.count; i++) {
    const BufferUse *use = &graph->uses.items[i];
    Name *name = names[use->node->index].owner;
    if (use->op == use->node->first_escape && !name->first_escape)
      name->first_escape = op_interval(graph->order, use->op).start;
    if (!op_only_frees(use->op))
      name->last_use = position_later(
          name->last_use,
          order_extent(graph->order, use->op, graph->nodes.items[name - names]->defined).end);
  }
  return names;
}

static bool shows(const Lifetimes *lifetimes, const BufferNode *result, bool is_called) {
  const Lifetime *lifetime = &lifetimes->of_node[result->index];
  if ((result->fates & (FATE_WRITTEN | FATE_FREED | FATES_KEPT)) ||
      (is_called && (result->fates & FATES_OUTLIVING)))
    return true;
  // A copy would race with the task or transfer.
  if (class_of_node(result)->class_fates & FATES_CONCURRENT)
    return true;
  Interval live = {result->defined, live_range_of(lifetimes, lifetime).end};
  if (lifetime_is_carried(lifetime))
    live.start = lifetime->first_alias;
  // A copy reads every element, also those that other iterations write.
  const Op *concurrent = concurrent_op_around(result->op);
  if (is_called && lifetimes->graph->summaries->has_concurrent_calls && node_is_outside(result))
    return true;
  if (concurrent) {
    Interval all = op_interval(lifetimes->order, concurrent);
    live = (Interval){all.start, position_later(live.end, all.end)};
  }
  return lifetime->last_use && graph_last_write(lifetimes->graph, result, live, ALIASES_ALL);
}

static void visit_call(const Lifetimes *lifetimes, Name *names, const Op *call, Callers callers,
                       bool *shown) {
  const BufferGraph *graph = lifetimes->graph;
  const Summary *summary = summary_of_call(graph->summaries, call);
  const Use *arguments = call->operands + (call->operand_count - summary->argument_count);
  // Only a function in the module would clone.
  Fates kept =
      FATES_KEPT &
      ~(Fates)(op_has(call, OP_INDIRECT_CALL) && !summary->has_lending_body ? FATE_LENT : 0);
  // For each group, the names that its memory has after the call.
  uint32_t *counts = ARENA_ARRAY(&graph->ctx->scratch, uint32_t, call->result_count);
  for (uint32_t i = 0; i < summary->argument_count; i++) {
    const BufferNode *node = buffer_node(graph, arguments[i].value);
    const Name *name = node ? names[node->index].owner : NULL;
    // Unknown code may use what it has seen until the end of the region that defines it.
    bool is_seen_longer =
        node && (node->fates & FATES_UNSEEN) &&
        value_block(graph->nodes.items[name - names]->value)->region != call->block->region;
    if (summary->arguments[i].group != NO_INDEX)
      counts[summary->arguments[i].group] +=
          !name || is_seen_longer || (graph->nodes.items[name - names]->fates & FATE_WIDENED) ||
          !name->is_only || name->successors > 1 ||
          (name->first_escape && name->first_escape < op_interval(graph->order, call).start) ||
          name->last_use > op_interval(graph->order, call).end ||
          (summary->arguments[i].fates & kept);
  }
  for (uint32_t i = 0; i < call->result_count; i++)
    counts[summary->results[i].group] +=
        1 +
        (result_may_share(&(ResultSummary){summary->results[i].origins & ~(Origins)ORIGIN_ARGUMENT,
                                           summary->results[i].fates}));
  for (uint32_t i = 0; i < call->result_count; i++) {
    const BufferNode *result = buffer_node(graph, &call->results[i]);
    if (!result || !type_is_buffer(result->value->type))
      continue;
    names[result->index].is_only = counts[summary->results[i].group] == 1 &&
                                   !memref_has_stride(graph->ctx, result->value->type, 0);
    // A free through the result must reach the very allocation.
    bool frees_operand =
        (result->fates & FATE_FREED) && (summary->results[i].origins & ORIGIN_ARGUMENT);
    // The summary of a function that clones does not tell what a clone holds.
    shown[result->value->id] =
        frees_operand || node_is_widened(result, callers) ||
        type_holds_buffers(result->value->type) || (node_holds(result) & HOLDS_BUFFERS) ||
        (!names[result->index].is_only && shows(lifetimes, result, callers.exist));
  }
}

const bool *find_shown_sharing(const Lifetimes *lifetimes, Callers callers) {
  const BufferGraph *graph = lifetimes->graph;
  bool *shown = ARENA_ARRAY(&graph->ctx->scratch, bool, graph->order->counts.values);
  Name *names = find_names(graph);
  SWEEP (i, &graph->ctx->guard, graph->calls)
    visit_call(lifetimes, names, graph->calls.items[i], callers, shown);
  return shown;
}
