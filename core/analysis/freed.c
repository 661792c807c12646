// Finds the buffers that may be handed on after a free, under the name that was freed or another.
#include "core/analysis/validity.h"

#include "core/ir/edit.h"
#include "core/ir/handoff.h"
#include "core/support/bulk.h"
#include "core/support/sweep.h"

// Whether `later`, which comes after `op` in the order, may also run after it in one iteration.
static bool may_follow(const Op *op, Op *later) {
  while (!op_contains(op_parent(op), later))
    op = op_parent(op);
  return op_ancestor_in_region(later, op->block->region)
             ? op_ancestor_in(later, op->block) || op->block->last->successor_count
             : !op_runs_regions_once(op_parent(op));
}

// Whether a free of what is loaded may be of this buffer, here or in another function.
static bool may_be_freed_through_memory(const BufferGraph *graph, const BufferNode *node) {
  return (node->is_new && node->op && (node->fates & FATE_FREED) && (node->fates & FATE_HELD)) ||
         ((node->fates & FATE_ESCAPED) && module_frees(graph->summaries, graph->order->root));
}

// Where an op gives a buffer a new name, or frees or returns it under the old one.
typedef struct Step {
  const BufferNode *node;
  Op *op;
  Position position;
  bool frees;
} Step;

typedef VEC(Step) Steps;

static int compare_steps(const void *a, const void *b) {
  const Step *left = a, *right = b;
  if (left->position == right->position)
    return left->frees - right->frees;
  return left->position > right->position ? 1 : -1;
}

static void add_step(const BufferGraph *graph, Steps *steps, const BufferNode *node, Op *op,
                     bool frees) {
  if (node && node->value && op && (node->viewed->fates & FATE_FREED))
    VEC_PUSH(&graph->ctx->scratch, steps,
             (Step){node->viewed, op, op_interval(graph->order, op).start, frees});
}

// In the order of their ops, and a call's free after the name that it gives.
static Steps find_steps(const BufferGraph *graph) {
  Context *ctx = graph->ctx;
  Steps steps = {0};
  SWEEP (i, &ctx->guard, graph->edges) {
    const Edge *edge = graph->edges.items[i];
    if (edge->kind == EDGE_HANDOFF || edge->kind == EDGE_CHOICE)
      add_step(graph, &steps, edge->from, edge->use ? edge->use->op : edge->to->op, false);
  }
  for (uint32_t i = 0; i < graph->buffer_use_count; i++) {
    guard_poll(&ctx->guard);
    const BufferUse *use = &graph->uses.items[i];
    if ((use->marks & MARK_FREE) ||
        (op_parent(use->op) == graph->order->root && op_has(use->op, OP_RETURN_LIKE)))
      add_step(graph, &steps, use->node, use->op, use->marks & MARK_FREE);
  }
  bulk_sort(&ctx->scratch, steps.items, steps.count, sizeof(Step), compare_steps);
  return steps;
}

// A buffer that has two names on one path may be freed under one and returned under the other. One
// that only moves from name to name, as in a loop that frees the last iteration's, is safe.
static bool leaves_two_names(const BufferGraph *graph, const Step *last, const Step *step,
                             bool follows) {
  // In a loop that does not define the buffer, any step may come after any other.
  Position cycle = order_extent(graph->order, step->op, step->node->defined).start;
  bool repeats = cycle < step->position;
  if (last && repeats && last->position >= cycle && last->frees != step->frees)
    return true;
  if (step->frees)
    return follows;
  return (follows || repeats) && (step->node->fates & FATE_FREED_INDIRECTLY) &&
         !(step->node->fates & FATE_RELEASED);
}

// Of a buffer's steps so far. Whatever may follow any of them may follow `earliest`.
typedef struct Trail {
  const Step *earliest, *last;
} Trail;

static void find_second_names(const BufferGraph *graph, uint32_t *is_freed) {
  Trail *trails = ARENA_ARRAY(&graph->ctx->scratch, Trail, graph->nodes.count);
  Steps steps = find_steps(graph);
  for (const Step *step = steps.items; step != VEC_END(&steps); step++) {
    guard_poll(&graph->ctx->guard);
    Trail *trail = &trails[step->node->index];
    const Step *earliest = trail->earliest;
    bool follows =
        earliest && (earliest->op == step->op ? !step->frees : may_follow(earliest->op, step->op));
    if (leaves_two_names(graph, trail->last, step, follows))
      is_freed[step->node->index] = true;
    *trail = (Trail){follows ? earliest : step, step};
  }
  // Another argument, or another result of its call, may be a second name too.
  const Position *stale = find_first_frees(graph, false, 0);
  SWEEP (i, &graph->ctx->guard, graph->defined) {
    const BufferNode *node = graph->defined.items[i];
    if (((node->origins & ORIGIN_ARGUMENT) || node_has_company(graph, node)) &&
        may_be_stale(stale, node, LAST_POSITION))
      is_freed[node->index] = true;
  }
}

static void find_used_after_free(const BufferGraph *graph, uint32_t *is_freed) {
  Arena *scratch = &graph->ctx->scratch;
  const Op **last_frees = ARENA_ARRAY(scratch, const Op *, graph->nodes.count);
  BufferNode **roots = graph_find_roots(graph, MARK_VIEWED);
  if (!function_is_deallocated(graph->order->root))
    find_second_names(graph, is_freed);
  for (uint32_t i = 0; i < graph->buffer_use_count; i++) {
    guard_poll(scratch->guard);
    const BufferUse *use = &graph->uses.items[i];
    const Op **last_free = &last_frees[roots[use->node->index]->index];
    bool follows = *last_free && *last_free != use->op && may_follow(*last_free, use->op);
    // The earlier free comes before all that this one does.
    if (use->marks & MARK_FREE)
      *last_free = follows ? *last_free : use->op;
    else if (follows)
      is_freed[use->node->index] = true;
  }
}

uint32_t *find_freed(const BufferGraph *graph) {
  uint32_t *is_freed = ARENA_ARRAY(&graph->ctx->scratch, uint32_t, graph->nodes.count);
  if (graph->all_fates & FATE_FREED)
    find_used_after_free(graph, is_freed);
  SWEEP (i, &graph->ctx->guard, graph->defined)
    is_freed[graph->defined.items[i]->index] |=
        may_be_freed_through_memory(graph, graph->defined.items[i]);
  return is_freed;
}
