// Finds the buffers that a copy could not stand for. A program may hand these around freely, as
// long as it does not access what is not there:
//
//   %p = ub.poison                             a function fails, and says so with another result
//   %w = memref.reinterpret_cast %a to ...     a tile reaches past the end, and callers mask it
#include "core/passes/results/functions.h"

#include "core/analysis/slices.h"
#include "core/buffers/bytes.h"
#include "core/ir/edit.h"
#include "core/ir/handoff.h"
#include "core/ir/layout.h"
#include "core/support/bulk.h"
#include "core/support/sweep.h"

// Buffers that are not valid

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

static void find_freed(const BufferGraph *graph, Hazards *hazards) {
  Arena *scratch = &graph->ctx->scratch;
  const Op **last_frees = ARENA_ARRAY(scratch, const Op *, graph->nodes.count);
  BufferNode **roots = graph_find_roots(graph, MARK_VIEWED);
  bool is_settled = op_attribute(graph->order->root, DEALLOCATED_ATTRIBUTE);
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
    if (use->marks & MARK_FREE)
      *last_free = use->op;
    else if (*last_free && *last_free != use->op && may_follow(*last_free, use->op))
      hazards[use->node->index] = HAZARD_INVALID;
  }
}

// A function's own stack lasts until it has copied its results out.
static bool outlives_its_stack(const Lifetimes *lifetimes, const Value *value) {
  const Summary *callee = summary_of_call(lifetimes->graph->summaries, value->op);
  if (callee)
    return callee->results[value->index].origins & ORIGIN_STACK;
  if (!(op_result_marks(value->op, value->index) & MARK_STACK))
    return false;
  const Op *scope = op_parent(value->op);
  while (scope != lifetimes->order->root && !op_has(scope, OP_ALLOCA_SCOPE))
    scope = op_parent(scope);
  return lifetime_of(lifetimes, value)->last_alias >= op_interval(lifetimes->order, scope).end;
}

// Views that are not plain

typedef struct Dimension {
  int64_t stride, size;
} Dimension;

static int compare_strides(const void *a, const void *b) {
  const Dimension *left = a, *right = b;
  return (left->stride > right->stride) - (left->stride < right->stride);
}

// The number of elements from the aligned pointer to the end of the last one. DYNAMIC unless the
// type shows that, and that no two elements are one.
static int64_t extent_of(Context *ctx, const Type *type) {
  const Attr *layout =
      type->rank != UNRANKED && type_has_static_shape(type) ? memref_strides(ctx, type) : NULL;
  if (!layout || layout->value < 0)
    return DYNAMIC;
  Dimension *dims = ARENA_ARRAY(&ctx->scratch, Dimension, layout->count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < layout->count; i++) {
    if (type->shape[i] == 0)
      return 0;
    if (type->shape[i] > 1)
      dims[count++] = (Dimension){layout->ints[i], type->shape[i]};
  }
  bulk_sort(&ctx->scratch, dims, count, sizeof *dims, compare_strides);
  int64_t extent = 1;
  for (uint32_t i = 0; i < count; i++) {
    if (dims[i].stride < extent)
      return DYNAMIC;
    extent = bytes_add(extent, bytes_multiply(dims[i].size - 1, dims[i].stride));
  }
  return bytes_add(extent, layout->value);
}

// Whether the op that defines the buffer may make it overlap itself or leave its allocation.
static bool may_be_irregular(Context *ctx, const BufferNode *node) {
  const Op *op = node->op;
  const Type *type = node->value->type;
  if (!type_is_memref(type) || op_has(op, OP_CALL | OP_INDIRECT_CALL))
    return false;
  // A clone has the layout that its lowering chooses.
  if (node->is_new)
    return type->layout && op_only_allocates(op) && extent_of(ctx, type) == DYNAMIC;
  Marks marks = op->operand_count ? op_operand_marks(op, 0) : 0;
  if (marks & MARK_SLICED)
    return slice_may_repeat(slice_of_op(ctx, op));
  if (!(marks & MARK_WIDENED))
    return false;
  const Type *whole = node->viewed->value->type;
  int64_t extent = extent_of(ctx, type);
  return extent == DYNAMIC || !type_is_memref(whole) || whole->element != type->element ||
         (node->origins & ORIGIN_SHIFTED) || extent > extent_of(ctx, whole);
}

static Hazards hazards_of_result(const Functions *functions, const Lifetimes *lifetimes,
                                 const BufferNode *node) {
  const Function *callee = function_of(functions, node->op);
  return (node_is_poison(node) || outlives_its_stack(lifetimes, node->value) ? HAZARD_INVALID : 0) |
         (may_be_irregular(functions->ctx, node) ? HAZARD_IRREGULAR : 0) |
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
    bool is_invalid = may_be_freed_by_alias(graph, node);
    // The place that it is loaded from may not have been set.
    for (const Edge *edge = node->sources; edge; edge = edge->next_source)
      is_invalid |= edge->kind == EDGE_MEMORY;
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
