// Callers must know beforehand which results lie in a pool. Passing such a result through memory
// makes that plain to the summaries: no value owns it, and its allocations are leftovers.
#include "core/buffers/emit.h"
#include "core/passes/deallocation/hand_over.h"
#include "core/support/sweep.h"

// Of a class.
enum {
  IS_MISLEADING = 1 << 0,
  IS_COMPARED = 1 << 1,
  IS_DISOWNED = IS_MISLEADING | IS_COMPARED,

  // With both, callers would free one allocation twice, even though no pool can have it.
  IS_SHIFTED = 1 << 2,
  IS_REPEATED = 1 << 3,
  IS_TAKEN_FOR_TWO = IS_SHIFTED | IS_REPEATED,

  IS_FREED_UNSEEN = 1 << 4, // It may be returned after a free that no ledger could follow.
  IS_PARTIAL = 1 << 5,      // A caller would need more of its allocation than it shows.
};

// Not if all that becomes of it is a handoff that ends its own region: the duty to free it moves
// on.
static bool may_be_lent(const BufferGraph *graph, const BufferNode *node) {
  const Edge *edge = node->targets;
  return node_has_company(graph, node) ||
         (edge && (!node->value || edge->next_target || (node->fates & FATES_KEPT) ||
                   edge->kind != EDGE_HANDOFF || edge->use->op->successor_count ||
                   edge->use->op != value_block(node->value)->last));
}

// Callers tell results apart by their addresses, and a function compares addresses where control
// flow joins. Neither works for a view with a byte shift or for a freed buffer, unless the
// allocation is plain to see.
static void find_misleading(const BufferGraph *graph, const Position *stale, uint32_t *classes) {
  BufferNode **roots = graph_find_roots(graph, MARK_VIEWED);
  bool *meets_stale = ARENA_ARRAY(&graph->ctx->scratch, bool, graph->nodes.count);
  SWEEP (i, &graph->ctx->guard, graph->defined) {
    const BufferNode *node = graph->defined.items[i];
    meets_stale[class_of_node(node)->index] |=
        (node->origins & ORIGIN_HEAP) && may_be_stale(stale, node, LAST_POSITION);
  }
  SWEEP (i, &graph->ctx->guard, graph->defined) {
    const BufferNode *node = graph->defined.items[i], *root = roots[node->index];
    uint32_t *flags = &classes[class_of_node(node)->index];
    *flags |= node->is_shift && (node->fates & FATE_RETURNED) && (node->origins & ORIGIN_HEAP)
                  ? IS_SHIFTED
                  : 0;
    if (!(node->origins & ORIGIN_HEAP) || (node->fates & FATE_FREED))
      continue;
    if (node->is_shift && !(root->fates & FATE_FREED) &&
        (node->fates & (FATE_RETURNED | FATE_HANDED_ON)))
      *flags |= IS_MISLEADING | (node->fates & FATE_HANDED_ON ? IS_COMPARED : 0);
    if (meets_stale[class_of_node(node)->index] && may_be_lent(graph, node))
      *flags |= IS_MISLEADING | (node->fates & FATE_HANDED_ON ? IS_COMPARED : 0);
    if ((node->fates & FATE_RETURNED) && (!root->is_new || root->sources))
      *flags |= IS_COMPARED;
  }
}

// A caller compares the addresses of results, unless a summary says that they are always one
// allocation. `summary` is NULL if some caller has none.
static void find_repeated(const BufferGraph *graph, const Summary *summary, uint32_t *classes) {
  const Op **last_returns = ARENA_ARRAY(&graph->ctx->scratch, const Op *, graph->nodes.count);
  SWEEP (r, &graph->ctx->guard, graph->returns) {
    const Op *exit = graph->returns.items[r];
    for (uint32_t i = 0; i < exit->operand_count; i++) {
      if (!type_is_buffer(op_operand_type(exit, i)))
        continue;
      uint32_t class = class_of_node(buffer_node(graph, op_operand(exit, i)))->index;
      if (last_returns[class] == exit && (!summary || summary->results[i].base.kind == TWIN_NONE))
        classes[class] |= IS_COMPARED | IS_REPEATED;
      last_returns[class] = exit;
    }
  }
}

// Only the ledger can tell an argument that is given back from a buffer that has to be cloned.
static void find_mixed(const BufferGraph *graph, uint32_t *classes) {
  SWEEP (i, &graph->ctx->guard, graph->defined) {
    const BufferNode *node = graph->defined.items[i];
    if (is_argument_given_back(graph, node) &&
        (class_of_node(node)->class_origins & ORIGIN_BORROWED))
      classes[class_of_node(node)->index] |= IS_DISOWNED;
  }
}

static void find_freed_unseen(const BufferGraph *graph, uint32_t *classes) {
  uint32_t *is_freed = find_freed(graph);
  graph_spread_flags(graph, is_freed, TO_TARGETS, along_direct_edges);
  SWEEP (r, &graph->ctx->guard, graph->returns)
    for (uint32_t i = 0; i < graph->returns.items[r]->operand_count; i++) {
      const BufferNode *node = buffer_node(graph, op_operand(graph->returns.items[r], i));
      if (node && is_freed[node->index] && (class_of_node(node)->class_fates & FATE_FREED_BLINDLY))
        classes[class_of_node(node)->index] |= IS_FREED_UNSEEN;
    }
}

// A caller may put a result into a pool. A collector must then see all of a box, and a ledger all
// of the bytes that a shifted view may lie in.
static void find_partial(const Deallocation *pass, const BufferGraph *graph, uint32_t *classes) {
  BufferNode **roots = graph_find_roots(graph, MARK_SAME);
  uint32_t *in_bytes = ARENA_ARRAY(&graph->ctx->scratch, uint32_t, graph->nodes.count);
  for (uint32_t i = 0; pass->summaries.follows_shifts && i < graph->nodes.count; i++) {
    const BufferNode *node = graph->nodes.items[i];
    in_bytes[i] = node->is_new && node->value && type_is_bytes(node->value->type);
  }
  graph_spread_flags(graph, in_bytes, TO_TARGETS, along_direct_edges);
  SWEEP (r, &graph->ctx->guard, graph->returns)
    for (uint32_t i = 0; i < graph->returns.items[r]->operand_count; i++) {
      const Value *result = op_operand(graph->returns.items[r], i);
      const BufferNode *node = type_is_memref(result->type) ? buffer_node(graph, result) : NULL;
      if (node && (in_bytes[node->index] || is_scanned_whole(pass, result->type)) &&
          !(type_shows_extent(result->type) && roots[node->index]->is_new &&
            node_is_plain_allocation(graph, roots[node->index])))
        classes[class_of_node(node)->index] |= IS_PARTIAL;
    }
}

static void pass_through_memory(Context *ctx, Use *use) {
  Builder builder = builder_before(ctx, use->op);
  Value *slot = emit_stack_slot(&builder, use->value->type, NULL);
  emit_store(&builder, use->value, slot, NULL);
  use_set(use, emit_load(&builder, slot, NULL));
}

static bool disown_in(const Deallocation *pass, BufferGraph *graph, bool all) {
  Context *ctx = graph->ctx;
  uint32_t *classes = ARENA_ARRAY(&ctx->scratch, uint32_t, graph->nodes.count);
  const Position *stale = find_stale(pass, graph);
  if (stale || (graph->all_origins & ORIGIN_SHIFTED))
    find_misleading(graph, stale, classes);
  bool is_settled = function_is_deallocated(graph->order->root);
  if (!is_settled && (graph->all_fates & FATE_FREED_BLINDLY) &&
      summary_of(&pass->summaries, graph->order->root))
    find_freed_unseen(graph, classes);
  if (!is_settled && pass->summaries.watched.count &&
      (pass->scans_boxes || pass->summaries.follows_shifts) &&
      summary_of(&pass->summaries, graph->order->root))
    find_partial(pass, graph, classes);
  bool is_open = is_called_from_outside(pass, graph->order->root);
  find_repeated(graph, is_open ? NULL : summary_of(&pass->summaries, graph->order->root), classes);
  if (is_open)
    find_mixed(graph, classes);
  bool *is_returned = ARENA_ARRAY(&ctx->scratch, bool, graph->nodes.count), any = false;
  const uint32_t *unownable =
      graph_may_need_pools(graph) ? find_unownable(lifetimes_of(graph), NULL) : NULL;
  SWEEP (i, &ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    if (!node_needs_free(node) || !(node->fates & FATE_RETURNED) ||
        node_return_is_settled(graph, node))
      continue;
    is_returned[class_of_node(node)->index] = true;
    if (all || (unownable && unownable[i] && !(node->fates & FATE_KEPT_BY_CALLER)))
      classes[class_of_node(node)->index] |= IS_DISOWNED;
  }
  for (uint32_t r = 0; r < graph->returns.count; r++)
    for (uint32_t i = 0; i < graph->returns.items[r]->operand_count; i++) {
      Use *use = &graph->returns.items[r]->operands[i];
      const BufferNode *node = buffer_node(graph, use->value);
      uint32_t class = node ? class_of_node(node)->index : 0;
      if (node && (node->origins & ORIGIN_HEAP) && type_is_memref(use->value->type) &&
          ((is_returned[class] && has_all(classes[class], IS_DISOWNED)) ||
           (!is_settled && has_all(classes[class], IS_TAKEN_FOR_TWO)) ||
           (classes[class] & (IS_FREED_UNSEEN | IS_PARTIAL)))) {
        pass_through_memory(ctx, use);
        any = true;
      }
    }
  return any;
}

bool disown_results(Deallocation *pass, Op *function, bool all) {
  const Summary *summary = summary_of(&pass->summaries, function);
  bool may_matter = !summary && ((pass->ctx->marks & MARK_SHIFT) || pass->summaries.watched.count);
  for (uint32_t i = 0; summary && i < summary->result_count; i++)
    may_matter |= (summary->results[i].origins & ORIGIN_HEAP) != 0;
  if (!may_matter || !function_type(function)->results.count)
    return false;
  ArenaMark mark = arena_mark(&pass->ctx->scratch);
  bool any = disown_in(pass, graph_of_function(pass, function), all);
  arena_rewind(&pass->ctx->scratch, mark);
  return any;
}
