// Reads a function's summary off its buffer graph.
#include "core/analysis/buffer_graph.h"

typedef struct ClassFacts {
  bool is_left;    // It has a leftover.
  bool has_manual; // It has a manual allocation that may be returned.
  bool is_stored;  // One of its buffers may be both returned and left in the caller's memory.
} ClassFacts;

typedef struct Body {
  const BufferGraph *graph;
  Summary *summary;
  bool clones, pools;

  int32_t *first_results; // See first_result_of.
  ClassFacts *classes;    // By the index of the leader.
} Body;

// Whether the function gives its caller a clone in place of what it does not own. One that frees an
// argument has taken it over, and may give it back.
static bool is_cloned(const Body *body, const BufferNode *node) {
  return body->clones && node_may_be_borrowed(node);
}

// One more than the first result that may be in the node's allocation, or 0. A class may have both
// buffers of buffers and what they hold, which are one allocation only if its types hide a holder.
static int32_t *first_result_of(const Body *body, const BufferNode *node) {
  const BufferNode *leader = class_of_node(node);
  bool is_apart = type_holds_buffers(node->value->type) && !(leader->holds & HOLDS_BUFFERS);
  return &body->first_results[2 * (size_t)leader->index + is_apart];
}

static void summarize_result(const Body *body, const BufferNode *node, int32_t index) {
  ResultSummary *result = &body->summary->results[index];
  const BufferNode *leader = class_of_node(node);
  if (!type_is_buffer(node->value->type)) {
    result->origins |= ORIGIN_MEMORY;
    return;
  }
  result->holds |= node_holds(node);
  if (node_holds(node))
    body->summary->contents |= leader->contents->fates & FATES_UNSEEN;
  Origins origins = node_passed_origins(node, node->origins);
  // In a deallocated function, a table of frees may have made one class of unrelated buffers.
  if (!function_is_deallocated(body->graph->order->root) &&
      (leader->class_fates & (FATE_FREED | FATE_FREED_BY_CALLEE)))
    result->fates |= FATE_FREED_BY_CALLEE;
  // Such a manual buffer is not handed over, so a caller's own free of it has to stay.
  if (body->classes[leader->index].has_manual && node_may_be_borrowed(node))
    origins |= ORIGIN_UNTRACED;
  // With no flag, no caller owns a result that may be pooled, even if it may also be a manual one.
  if ((origins & ORIGIN_POOLED) && function_is_deallocated(body->graph->order->root) &&
      !op_attribute(body->graph->order->root, RETURNS_OWNERSHIP_ATTRIBUTE))
    origins &= ~(Origins)ORIGIN_HEAP;
  Fates kept =
      leader->class_fates &
      (FATES_KEPT | FATE_UNFINISHED | FATE_IN_TASK | FATE_SIGNALLED | FATE_TAG | FATE_DISGUISED) &
      ~(Fates)FATE_HELD;
  // What is only loaded from the caller's memory does not bring the other choices there.
  if ((origins & ORIGIN_MEMORY) && !body->classes[leader->index].is_stored)
    kept &= ~(Fates)FATE_KEPT_BY_CALLER;
  if (is_cloned(body, node)) {
    result->origins |= ORIGIN_HEAP;
    if (!(origins & ORIGIN_HEAP))
      return;
    origins &= ORIGIN_SHIFTED;
    kept &= FATE_LENT | FATE_SHARED;
  } else if (body->classes[leader->index].is_left && body->pools) {
    result->is_pooled = true;
    body->summary->leftovers |= FATE_RETURNED_INDIRECTLY;
  }
  if ((kept & FATE_ESCAPED) && node_may_be_borrowed(node))
    origins |=
        ORIGIN_UNKNOWN | ORIGIN_UNSEEN | ORIGIN_UNTRACED | (kept & FATE_LOST ? ORIGIN_FOREIGN : 0);
  result->origins |= origins;
  result->fates |= kept & ~(Fates)FATE_ESCAPED;
  int32_t *first = first_result_of(body, node);
  *first = *first ? *first : index + 1;
  summary_join_results(body->summary, index, *first - 1);
}

static bool same_twin(Twin a, Twin b) {
  return a.kind == b.kind && a.index == b.index;
}

// `field` is the offset of a Twin in ResultSummary.
static void find_twins(const Body *body, Marks views, size_t field) {
  const BufferGraph *graph = body->graph;
  BufferNode **roots = graph_find_roots(graph, views);
  const Use **firsts = ARENA_ARRAY(&graph->ctx->scratch, const Use *, graph->nodes.count);
  for (uint32_t r = 0; r < graph->returns.count; r++) {
    const Op *exit = graph->returns.items[r];
    for (uint32_t i = 0; i < exit->operand_count; i++) {
      const BufferNode *node = buffer_node(graph, op_operand(exit, i));
      Twin here = {TWIN_NONE}, *twin = (Twin *)((char *)&body->summary->results[i] + field);
      if (node && type_is_buffer(node->value->type) && !is_cloned(body, node)) {
        const BufferNode *root = roots[node->index];
        const Use **first = &firsts[root->index];
        if (!root->op && value_block(root->value) == op_body(graph->order->root, 0))
          here = (Twin){TWIN_ARGUMENT, root->value->index};
        else if (*first && (*first)->op == exit)
          here = (Twin){TWIN_RESULT, use_index(*first)};
        else
          *first = &exit->operands[i];
      }
      *twin = r == 0 || same_twin(*twin, here) ? here : (Twin){TWIN_NONE};
    }
  }
}

static Fates as_callers_see(const Body *body, Fates fates) {
  const Fates seen = FATE_READ | FATE_WRITTEN | FATE_FREED | FATE_FREED_BLINDLY |
                     FATE_FREED_SHIFTED | FATES_UNSEEN | FATE_KEPT_BY_CALLER | FATE_UNFINISHED |
                     FATES_STARTED | FATE_TAG | FATE_WIDENED | FATE_DISGUISED;
  return (fates & seen) |
         (!body->clones && (fates & FATE_RETURNED_INDIRECTLY) ? FATE_KEPT_BY_CALLER : 0);
}

// An allocation that is itself a result is the caller's already.
static void find_leftovers(const Body *body) {
  const BufferGraph *graph = body->graph;
  const Fates left = FATE_KEPT_BY_CALLER | FATE_UNFINISHED;
  const Origins shared = ORIGIN_GLOBAL | ORIGIN_UNKNOWN | ORIGIN_UNTRACED | ORIGIN_COLLECTED |
                         ORIGINS_UNSCANNED | ORIGIN_SHIFTED | ORIGIN_RETYPED;
  for (uint32_t i = 0; i < graph->nodes.count; i++) {
    const BufferNode *node = graph->nodes.items[i];
    body->classes[class_of_node(node)->index].is_stored |= !node_is_contents(node) &&
                                                           (node->fates & FATE_KEPT_BY_CALLER) &&
                                                           (node->fates & FATE_RETURNED);
    bool is_allocation = node->is_new && (node->origins & ORIGIN_HEAP);
    bool is_leftover = is_allocation && (node->is_watched || !(node->fates & FATE_FREED)) &&
                       !(node->fates & (FATE_ESCAPED | FATE_RETURNED_AS_TENSOR)) &&
                       !node_goes_to_caller(graph, node);
    bool can_be_pooled = is_leftover && node->value && type_is_memref(node->value->type) &&
                         !node->is_manual && !function_is_deallocated(graph->order->root);
    if (as_callers_see(body, node->fates) & FATE_KEPT_BY_CALLER)
      body->summary->added_contents |=
          (is_allocation && !can_be_pooled ? ORIGIN_UNTRACED : 0) | (node->origins & shared);
    if (is_leftover && (as_callers_see(body, node->fates) & left)) {
      body->summary->leftovers |= node->fates & (left | FATES_STARTED | FATE_DISGUISED |
                                                 (body->clones ? 0 : FATE_RETURNED_INDIRECTLY));
      body->classes[class_of_node(node)->index].is_left = true;
    }
  }
}

Summary *summarize_body(Summaries *summaries, Op *function, bool finds_twins) {
  Context *ctx = summaries->ctx;
  const BufferGraph *graph = buffer_graph(summaries, order_of(ctx, function, UNREACHABLE_LAST));
  Summary *summary = summary_new(&ctx->scratch, function_type(function));
  Body body = {graph,
               summary,
               ptr_map_get(&summaries->cloning, function),
               ptr_map_get(&summaries->pooling, function),
               ARENA_ARRAY(&ctx->scratch, int32_t, 2 * (size_t)graph->nodes.count),
               ARENA_ARRAY(&ctx->scratch, ClassFacts, graph->nodes.count)};
  summary->effects = graph->effects;
  for (uint32_t i = 0; (ctx->marks & MARK_FREE) && i < graph->nodes.count; i++) {
    const BufferNode *node = graph->nodes.items[i];
    if (node->is_manual && (node->fates & FATE_RETURNED))
      body.classes[class_of_node(node)->index].has_manual = true;
  }
  if (graph->all_fates & (FATE_KEPT_BY_CALLER | FATE_UNFINISHED | FATE_RETURNED_INDIRECTLY))
    find_leftovers(&body);
  if (graph->callers_contents)
    summary->contents = graph->callers_contents->fates;
  for (uint32_t r = 0; r < graph->returns.count; r++)
    for (uint32_t i = 0; i < graph->returns.items[r]->operand_count; i++)
      if (buffer_node(graph, op_operand(graph->returns.items[r], i)))
        summarize_result(&body, buffer_node(graph, op_operand(graph->returns.items[r], i)),
                         (int32_t)i);
  summary_settle_groups(summary);

  Origins *of_group = ARENA_ARRAY(&ctx->scratch, Origins, summary->result_count);
  for (uint32_t i = 0; i < summary->result_count; i++)
    of_group[summary->results[i].group] |= summary->results[i].origins;
  for (uint32_t i = 0; i < summary->argument_count; i++) {
    const BufferNode *node = buffer_node(graph, block_argument(op_body(function, 0), i));
    if (!node || !type_is_buffer(node->value->type))
      continue;
    int32_t first = *first_result_of(&body, node);
    // A ledger gives back an argument that is taken over, though it has been through memory.
    bool is_returned = (node->fates & FATE_RETURNED) ||
                       ((node->fates & FATE_RETURNED_INDIRECTLY) && (node->fates & FATE_FREED) &&
                        first && !(summary->results[first - 1].origins & ORIGIN_MEMORY));
    int32_t group = first && is_returned ? summary->results[first - 1].group : NO_INDEX;
    summary->arguments[i] = (ArgumentSummary){
        as_callers_see(&body, node->fates),
        group != NO_INDEX && (of_group[group] & ORIGIN_ARGUMENT) ? group : NO_INDEX,
        node_holds(node)};
    // A pool stays apart from what callers can reach, or they would take its frees for frees of
    // that.
    if (!(node->origins & ORIGIN_ARGUMENT)) {
      summary->arguments[i].fates &= ~(Fates)FATE_KEPT_BY_CALLER;
      summary->arguments[i].holds = 0;
    }
  }

  summarize_handles(graph, summary);
  if (finds_twins && (graph->all_fates & FATE_RETURNED)) {
    find_twins(&body, MARK_VIEWED, offsetof(ResultSummary, base));
    find_twins(&body, MARK_SAME, offsetof(ResultSummary, same));
  }
  return summary;
}
