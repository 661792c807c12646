// By MLIR's contract a caller frees what it passes, so a realloc of an argument leaves the old
// buffer to the caller. That would leak it where a caller in the module counts on the realloc to
// free it: one that has it from memory, or goes on to keep or free what it becomes. There the
// realloc frees.
#include "core/passes/deallocation/deallocation.h"
#include "core/support/sweep.h"

// A cycle of calls that has not settled after this many rounds frees at each of its reallocs.
enum { EXACT_ROUNDS = 4 };

typedef struct Reallocs {
  Context *ctx;
  Summaries summaries;
  PtrMap copies;   // By unit: an OpVec of those that copy what may be an outgrown argument.
  PtrMap given_up; // The arguments that some caller leaves to the function.
} Reallocs;

static bool is_left_to_program(const Reallocs *reallocs, const BufferNode *node) {
  return (node->origins & ORIGIN_MEMORY) ||
         (node->fates & (FATE_FREED | FATE_ESCAPED | FATE_KEPT_BY_CALLER)) ||
         (node->is_new && op_attribute(node->op, MANUAL_ATTRIBUTE)) ||
         (node->value && ptr_map_get(&reallocs->given_up, node->value));
}

// Tells whether it gave up an argument of a callee for the first time.
static bool visit_function(Reallocs *reallocs, Op *function, bool gives_up_all) {
  Context *ctx = reallocs->ctx;
  const BufferGraph *graph =
      buffer_graph(&reallocs->summaries, order_of(ctx, function, UNREACHABLE_LAST));
  uint32_t *is_left = ARENA_ARRAY(&ctx->scratch, uint32_t, graph->nodes.count);
  SWEEP (i, &ctx->guard, graph->nodes)
    is_left[i] = gives_up_all || is_left_to_program(reallocs, graph->nodes.items[i]);
  graph_spread_flags(graph, is_left, TO_TARGETS, along_direct_edges);
  bool changed = false;
  for (uint32_t i = 0; i < graph->buffer_use_count; i++) {
    guard_poll(&ctx->guard);
    const BufferUse *use = &graph->uses.items[i];
    const Op *callee = use->operand && op_has(use->op, OP_CALL)
                           ? call_callee(&reallocs->summaries.symbols, use->op)
                           : NULL;
    if (!callee || !op_body(callee, 0) || !is_left[use->node->index])
      continue;
    Value *argument = block_argument(op_body(callee, 0), use_index(use->operand));
    void **slot = ptr_map_slot(&ctx->arena, &reallocs->given_up, argument);
    changed |= !*slot;
    *slot = argument;
  }
  OpVec *copies = ptr_map_get(&reallocs->copies, function);
  for (uint32_t i = 0; copies && i < copies->count; i++)
    if (copies->items[i] && is_left[buffer_node(graph, op_operand(copies->items[i], 0))->index]) {
      free_outgrown(ctx, copies->items[i]);
      copies->items[i] = NULL;
    }
  return changed;
}

static void visit_callers_first(Reallocs *reallocs, Op *const *roots, uint32_t count) {
  Context *ctx = reallocs->ctx;
  summarize_callees(&reallocs->summaries, roots[0]);
  CallGroups groups = call_groups(&reallocs->summaries.symbols, roots, count);
  for (uint32_t g = groups.count; g-- > 0;) {
    const CallGroup *group = &groups.items[g];
    for (unsigned round = 0, changed = op_body(group->functions[0], 0) != NULL; changed; round++) {
      changed = false;
      for (uint32_t i = 0; i < group->count; i++) {
        ArenaMark mark = arena_mark(&ctx->scratch);
        changed |=
            visit_function(reallocs, group->functions[i], round >= EXACT_ROUNDS) && group->is_cycle;
        arena_rewind(&ctx->scratch, mark);
      }
    }
  }
}

void expand_reallocs(Context *ctx, Op *const *roots, uint32_t count) {
  OpVec ops = find_reallocs(ctx, roots, count);
  Reallocs reallocs = {ctx, summaries_new(ctx)};
  if (ops.count)
    summarize_callees(&reallocs.summaries, roots[0]);
  Op **waiting_in = ARENA_ARRAY(&ctx->scratch, Op *, ops.count);
  PtrMap graphs = {0};
  for (uint32_t i = 0; i < ops.count; i++) {
    Op *unit = unit_around(ops.items[i]);
    if (!op_has(unit, OP_FUNCTION) || op_attribute(unit, DEALLOCATED_ATTRIBUTE))
      continue;
    void **graph = ptr_map_slot(&ctx->scratch, &graphs, unit);
    *graph =
        *graph ? *graph : buffer_graph(&reallocs.summaries, order_of(ctx, unit, UNREACHABLE_LAST));
    if (buffer_node(*graph, op_operand(ops.items[i], 0))->origins & ORIGIN_ARGUMENT)
      waiting_in[i] = unit;
  }
  for (uint32_t i = 0; i < ops.count; i++) {
    Op *copy = expand_realloc(ctx, ops.items[i]);
    if (!waiting_in[i]) {
      free_outgrown(ctx, copy);
      continue;
    }
    void **copies = ptr_map_slot(&ctx->scratch, &reallocs.copies, waiting_in[i]);
    *copies = *copies ? *copies : ARENA_NEW(&ctx->scratch, OpVec);
    VEC_PUSH(&ctx->scratch, (OpVec *)*copies, copy);
  }
  if (reallocs.copies.count)
    visit_callers_first(&reallocs, roots, count);
}
