// A callee that may free its argument may also give it back, and nothing tells whether it has:
//
//   %r = call @reserve(%a, %n)     // reallocates only if %a is too small
//
// The result is the caller's to free if the caller has no other way to the operand afterwards.
#include "core/passes/deallocation/deallocation.h"
#include "core/support/sweep.h"

enum { IS_DERIVED = 1, IS_NOT_OURS = 2, IS_KEPT = 4 };

static uint32_t *find_flags(const BufferGraph *graph) {
  uint32_t *flags = ARENA_ARRAY(&graph->ctx->scratch, uint32_t, graph->nodes.count);
  SWEEP (i, &graph->ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    // What a declaration gives is new, or else an operand, whose own node has its origins.
    bool is_not_ours = (node->origins & (ORIGIN_STACK | ORIGIN_ARGUMENT | ORIGIN_GLOBAL |
                                         ORIGIN_CONSTANT | ORIGIN_TENSOR | ORIGIN_UNTRACED)) ||
                       (node->fates & FATE_ESCAPED);
    flags[i] = (node->may_be_given_back ? IS_DERIVED : 0) | (is_not_ours ? IS_NOT_OURS : 0) |
               (node->origins & ORIGIN_UNKNOWN ? IS_KEPT : 0);
  }
  include_groups(graph, flags, IS_NOT_OURS);
  graph_spread_flags(graph, flags, TO_TARGETS, along_values);
  return flags;
}

// By node index: how what it may be outlives the function, under any name.
static Fates *find_outliving(const BufferGraph *graph) {
  Fates *fates = ARENA_ARRAY(&graph->ctx->scratch, Fates, graph->nodes.count);
  SWEEP (i, &graph->ctx->guard, graph->nodes)
    fates[i] = graph->nodes.items[i]->fates &
               (FATES_OUTLIVING | FATE_RETURNED_AS_TENSOR | FATE_UNFINISHED);
  include_groups(graph, fates, ~(Fates)0);
  graph_spread_flags(graph, fates, TO_TARGETS, along_values);
  return fates;
}

void claim_given_back(BufferGraph *graph) {
  Arena *scratch = &graph->ctx->scratch;
  const uint32_t *flags = find_flags(graph);
  const Fates *outliving = find_outliving(graph);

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

  // By class: the last use of the names so far that may be the operand though no edge says so.
  Position *rivals = ARENA_ARRAY(scratch, Position, graph->nodes.count);
  // The junction of a call comes before its results.
  SWEEP (i, scratch->guard, graph->defined) {
    BufferNode *node = graph->defined.items[i];
    Position *latest = &rivals[class_of_node(node)->index], rival = node->value ? 0 : *latest;
    *latest = position_later(*latest, own[node->index]);
    *latest = position_later(*latest, node_has_company(graph, node) ? old[node->index] : 0);
    if (!node->may_be_given_back)
      continue;
    // A pool would free the result while the operand lives on.
    bool is_outlived = outliving[node->index] & ~node->fates;
    bool is_needed =
        (flags[node->index] & (IS_NOT_OURS | IS_KEPT)) || is_outlived ||
        (outliving[node->index] & FATE_KEPT_BY_CALLER) ||
        position_later(old[node->index], rival) > op_interval(graph->order, node->op).end;
    for (const Edge *edge = node->sources; node->value && edge; edge = edge->next_source)
      is_needed |= edge->kind == EDGE_CHOICE && edge->from->may_be_given_back;
    node->is_claimed = !is_needed;
    node->is_watched &= !(flags[node->index] & IS_NOT_OURS) && !is_outlived;
    // A flag is never set for an operand.
    bool has_flag =
        node->value && !node->is_watched && returns_ownership(graph->summaries, node->op);
    node->may_be_given_back = is_needed && !has_flag;
  }
}
