#include "core/analysis/validity.h"

#include "core/analysis/slices.h"
#include "core/ir/edit.h"
#include "core/ir/handoff.h"
#include "core/ir/layout.h"
#include "core/support/sweep.h"

// No description says whether a loop releases its stack, as scf.for does.
bool node_outlives_its_scope(const Lifetimes *lifetimes, const BufferNode *node) {
  if (!(op_result_marks(node->op, node->value->index) & MARK_STACK))
    return false;
  const Op *scope = op_parent(node->op);
  while (scope != lifetimes->order->root && !op_has(scope, OP_ALLOCA_SCOPE) &&
         !op_is_sequential_loop(scope))
    scope = op_parent(scope);
  return lifetimes->of_node[node->index].last_alias >= op_interval(lifetimes->order, scope).end;
}

bool node_may_be_unset(const BufferNode *node) {
  for (const Edge *edge = node->sources; edge; edge = edge->next_source)
    if (edge->kind == EDGE_MEMORY)
      return true;
  return false;
}

static bool is_stated_view(const BufferNode *node) {
  for (const Edge *edge = node->sources; edge; edge = edge->next_source)
    if (edge->kind == EDGE_VIEW && edge->view)
      return true;
  return false;
}

bool node_may_be_irregular(Context *ctx, const BufferNode *node) {
  const Op *op = node->op;
  const Type *type = node->value->type;
  if (!type_is_memref(type) || op_has(op, OP_CALL | OP_INDIRECT_CALL))
    return false;
  // A clone has the layout that its lowering chooses.
  if (node->is_new)
    return type->layout && op_only_allocates(op) && memref_extent(ctx, type) == DYNAMIC;
  Marks marks = op->operand_count ? op_operand_marks(op, 0) : 0;
  if (marks & MARK_SLICED)
    return slice_may_repeat(slice_of_op(ctx, op));
  // Of a view that states no more, only the type tells.
  if (!(marks & MARK_WIDENED))
    return node->viewed != node && !is_stated_view(node) &&
           (memref_has_stride(ctx, type, 0) || memref_has_stride(ctx, type, DYNAMIC));
  const Type *whole = node->viewed->value->type;
  int64_t extent = memref_extent(ctx, type);
  return extent == DYNAMIC || !type_is_memref(whole) || whole->element != type->element ||
         (node->origins & ORIGIN_SHIFTED) || extent > memref_extent(ctx, whole);
}

static void note_free(Position *first, Position position) {
  *first = *first && *first < position ? *first : position;
}

const Position *find_first_frees(const BufferGraph *graph, bool gets_stale, Position unseen) {
  Context *ctx = graph->ctx;
  Position *from = ARENA_ARRAY(&ctx->scratch, Position, graph->nodes.count);
  for (uint32_t i = 0; i < graph->uses.count; i++) {
    guard_poll(&ctx->guard);
    const BufferUse *use = &graph->uses.items[i];
    if (!(use->marks & MARK_FREE))
      continue;
    Position position = order_extent(graph->order, use->op, 0).start;
    note_free(&from[class_of_node(use->node)->index], position);
    // Two buffers from outside may be one.
    if (node_is_outside(use->node))
      note_free(&unseen, position);
  }
  SWEEP (i, &ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    Position *first = &from[class_of_node(node)->index];
    // Whoever has stored it may have freed it since.
    if (node->origins & (ORIGIN_MEMORY | (gets_stale ? ORIGIN_ARGUMENT : 0)))
      note_free(first, 1);
    if (node->op && (node->fates & FATE_FREED_BY_CALLEE))
      note_free(first, order_extent(graph->order, node->op, 0).start);
    if (unseen && node_is_outside(node))
      note_free(first, unseen);
  }
  SWEEP (i, &ctx->guard, graph->nodes)
    from[i] = from[class_of_node(graph->nodes.items[i])->index];
  return from;
}
