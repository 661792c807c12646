// The two passes that add frees: one leaves hard cases as bufferization.dealloc, and the pipeline
// also expands reallocs and lowers everything.
#include "core/buffers/emit.h"
#include "core/ir/call_graph.h"
#include "core/ir/handoff.h"
#include "core/passes/deallocation/ownership.h"
#include "core/passes/pass.h"
#include "core/support/sweep.h"

extern const Pass bufferization_lower_deallocations_pass;

typedef struct DeallocateOptions {
  bool dynamic_ownership;
} DeallocateOptions;

// A public function frees no argument, so that its callers can follow MLIR's contract.
static void expand_reallocs(Context *ctx, Op *const *roots, uint32_t count) {
  OpVec reallocs = find_reallocs(ctx, roots, count);
  Summaries summaries = summaries_new(ctx);
  if (reallocs.count)
    summarize_callees(&summaries, roots[0]);
  bool *frees_old = ARENA_ARRAY(&ctx->scratch, bool, reallocs.count);
  const BufferGraph *graph = NULL;
  for (uint32_t i = 0; i < reallocs.count; i++) {
    Op *unit = unit_around(reallocs.items[i]);
    frees_old[i] = !op_has(unit, OP_FUNCTION) || !symbol_is_public(unit);
    if (frees_old[i])
      continue;
    if (!graph || graph->order->root != unit)
      graph = buffer_graph(&summaries, order_of(ctx, unit, UNREACHABLE_LAST));
    Origins origins = buffer_node(graph, op_operand(reallocs.items[i], 0))->origins;
    frees_old[i] = !(origins & ORIGIN_ARGUMENT) || (origins & ORIGIN_MEMORY);
  }
  for (uint32_t i = 0; i < reallocs.count; i++)
    expand_realloc(ctx, reallocs.items[i], frees_old[i]);
}

// With a branch that it leaves empty.
static void erase_free(Op *release) {
  Op *around = op_parent(release);
  op_erase(release);
  bool is_empty = op_runs_regions_once(around) && op_is_unused(around);
  for (uint32_t i = 0; is_empty && i < around->region_count; i++)
    is_empty = !op_body(around, i) ||
               (!op_body(around, i)->next && op_body(around, i)->first == op_body(around, i)->last);
  if (is_empty && !around->result_count)
    op_erase(around);
}

static bool can_replace_frees(Context *ctx, const Family *family) {
  bool can = !family->is_open &&
             !(family->fates & FATES_KEPT & ~(Fates)(FATE_LENT | FATE_SHARED | FATE_HELD));
  for (uint32_t i = 0; can && i < family->frees.count; i++)
    can = op_is_usual(ctx, family->frees.items[i], ACTION_FREE,
                      op_operand_type(family->frees.items[i], 0));
  return can;
}

// A program may free a buffer on some paths only, or free one of the buffers that a loop makes. No
// valid program uses a buffer after its free, so where all that a free may be given is the
// function's own, the free can go and the pass can place its own. Tells whether any went.
static bool take_over_frees(BufferGraph *graph) {
  Context *ctx = graph->ctx;
  if (!(graph->all_fates & FATE_FREED))
    return false;
  Family **families = find_families(graph);
  // A pool would keep for longer what the program frees promptly.
  const uint32_t *unownable =
      graph_may_need_pools(graph) ? find_unownable(lifetimes_of(graph), NULL) : NULL;
  SWEEP (i, &ctx->guard, graph->nodes)
    if (families[i] && graph->nodes.items[i]->is_new &&
        (op_attribute(graph->nodes.items[i]->op, MANUAL_ATTRIBUTE) || (unownable && unownable[i])))
      families[i]->is_open = true;
  bool any = false;
  SWEEP (i, &ctx->guard, graph->nodes) {
    const BufferNode *node = graph->nodes.items[i];
    Family *family = node->is_new ? families[i] : NULL;
    if (!family || family->is_open)
      continue;
    bool is_plain = !(family->fates & FATE_FREED_INDIRECTLY) && family->frees.count == 1 &&
                    family->frees.items[0]->block == node->op->block && node->op->result_count == 1;
    for (uint32_t k = 0, replaces = !is_plain && can_replace_frees(ctx, family);
         replaces && k < family->frees.count; k++) {
      erase_free(family->frees.items[k]);
      any = true;
    }
    family->is_open = true;
  }
  return any;
}

static const Lifetimes *lifetimes_if_allocating(BufferGraph *graph) {
  return graph->all_origins & ORIGIN_HEAP ? lifetimes_of(graph) : NULL;
}

// Each step that changes the function starts it again from a new graph, and happens only once.
static void deallocate_function(Deallocation *pass, Op *function) {
  ArenaMark mark = arena_mark(&pass->ctx->scratch);
  BufferGraph *graph = graph_of_function(pass, function);
  if (!contract_of(pass, function)->was_deallocated && take_over_frees(graph))
    graph = graph_of_function(pass, function);
  const Lifetimes *lifetimes = lifetimes_if_allocating(graph);
  const uint32_t *shifted = NULL;
  for (int attempt = 0;; attempt++) {
    if (lifetimes && pool_buffers(pass, lifetimes, shifted))
      lifetimes = lifetimes_if_allocating(graph = graph_of_function(pass, function));
    Ownership *ownership = find_owners(pass, graph, lifetimes);
    place_releases(ownership);
    shifted = lifetimes && attempt == 0 ? find_shifted_comparisons(ownership) : NULL;
    if (!shifted) {
      emit_frees(ownership);
      break;
    }
  }
  arena_rewind(&pass->ctx->scratch, mark);
}

static void run_ownership(Context *ctx, Op *const *roots, uint32_t count, const void *chosen) {
  Deallocation pass = {ctx, summaries_new(ctx)};
  settle_contracts(&pass, roots, count, ((const DeallocateOptions *)chosen)->dynamic_ownership);
  for (uint32_t i = 0; i < pass.functions.count; i++)
    deallocate_function(&pass, pass.functions.items[i]);
}

static void run_pipeline(Context *ctx, Op *const *roots, uint32_t count, const void *chosen) {
  for (uint32_t i = 0; i < count; i++)
    bufferization_lower_deallocations_pass.run(ctx, roots[i], NULL);
  expand_reallocs(ctx, roots, count);

  run_ownership(ctx, roots, count, chosen);
  for (uint32_t i = 0; i < count; i++)
    bufferization_lower_deallocations_pass.run(ctx, roots[i], NULL);
}

static const PassOption options[] = {
    {"private-function-dynamic-ownership", OPTION_BOOL,
     offsetof(DeallocateOptions, dynamic_ownership),
     .summary = "Let private functions return a flag with each buffer, rather than clone it"},
};

const Pass ownership_based_buffer_deallocation_pass = {
    .name = "ownership-based-buffer-deallocation",
    .summary = "Free each buffer after its last use",
    .options = options,
    .option_count = COUNT_OF(options),
    .options_size = sizeof(DeallocateOptions),
    .run_together = run_ownership,
};

const Pass buffer_deallocation_pipeline_pass = {
    .name = "buffer-deallocation-pipeline",
    .summary = "Expand reallocs, and free each buffer after its last use with memref.dealloc",
    .options = options,
    .option_count = COUNT_OF(options),
    .options_size = sizeof(DeallocateOptions),
    .run_together = run_pipeline,
};
