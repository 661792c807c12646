// A callee that may free its argument may also give it back, and nothing tells whether it has:
//
//   %r = call @reserve(%a, %n)     // reallocates only if %a is too small
//
// The result is the caller's to free if the caller has no other way to the operand afterwards.
#include "core/passes/deallocation/deallocation.h"
#include "core/support/sweep.h"

enum { IS_DERIVED = 1, IS_NOT_OURS = 2, IS_KEPT = 4 };

void claim_given_back(BufferGraph *graph) {
  Arena *scratch = &graph->ctx->scratch;
  uint32_t *flags = ARENA_ARRAY(scratch, uint32_t, graph->nodes.count);
  SWEEP (i, scratch->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    // What a declaration gives is new, or else an operand, whose own node has its origins.
    bool is_not_ours = (node->origins & (ORIGIN_STACK | ORIGIN_ARGUMENT | ORIGIN_GLOBAL |
                                         ORIGIN_CONSTANT | ORIGIN_TENSOR | ORIGIN_UNTRACED)) ||
                       (node->fates & FATE_ESCAPED);
    bool is_kept = (node->origins & ORIGIN_UNKNOWN) || (node->fates & FATE_KEPT_BY_CALLER);
    flags[i] = (node->may_be_given_back ? IS_DERIVED : 0) | (is_not_ours ? IS_NOT_OURS : 0) |
               (is_kept ? IS_KEPT : 0);
  }
  graph_spread_flags(graph, flags, TO_TARGETS, along_values);

  // The last use of a node with its views, and that of any old name of what it may be.
  Position *own = ARENA_ARRAY(scratch, Position, graph->nodes.count),
           *old = ARENA_ARRAY(scratch, Position, graph->nodes.count);
  for (uint32_t i = 0; i < graph->uses.count; i++) {
    guard_poll(scratch->guard);
    const BufferNode *node = graph->uses.items[i].node;
    Position *last = &(flags[node->index] & IS_DERIVED ? own : old)[node->viewed->index];
    *last = position_later(
        *last, order_extent(graph->order, graph->uses.items[i].op, node->viewed->defined).end);
  }
  graph_spread_positions(graph, old, TO_SOURCES, LATEST, along_values);
  graph_spread_positions(graph, old, TO_TARGETS, LATEST, along_values);

  // The junction of a call comes before its results.
  SWEEP (i, scratch->guard, graph->defined) {
    BufferNode *node = graph->defined.items[i];
    if (!node->may_be_given_back)
      continue;
    Position end = op_interval(graph->order, node->op).end;
    bool is_needed = (flags[node->index] & (IS_NOT_OURS | IS_KEPT)) || old[node->index] > end;
    for (const Edge *edge = node->sources; edge; edge = edge->next_source)
      is_needed |=
          edge->kind == EDGE_CHOICE &&
          (node->value ? edge->from->may_be_given_back : own[edge->from->viewed->index] > end);
    node->may_be_given_back = is_needed;
    node->is_claimed = !is_needed;
    node->is_watched &= !(flags[node->index] & IS_NOT_OURS);
  }
}
