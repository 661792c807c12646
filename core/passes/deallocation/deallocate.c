// The two passes that add frees: one leaves hard cases as bufferization.dealloc, and the pipeline
// lowers those too.
#include "core/ir/report.h"
#include "core/ir/walk.h"
#include "core/passes/deallocation/ownership.h"
#include "core/passes/pass.h"
#include "core/support/sweep.h"
#include "core/syntax/admission.h"

extern const Pass bufferization_lower_deallocations_pass;

typedef struct DeallocateOptions {
  bool dynamic_ownership;
} DeallocateOptions;

// With a ledger, even a function that allocates nothing may have an argument to hand back.
static const Lifetimes *lifetimes_if_needed(BufferGraph *graph) {
  return (graph->all_origins & ORIGIN_HEAP) || graph->summaries->watched.count ? lifetimes_of(graph)
                                                                               : NULL;
}

// Its callers count on getting such an allocation, so it is too late for a pool, and no address
// would tell whether it is returned.
static void leave_shifted_results(const BufferGraph *graph) {
  for (uint32_t i = 0; (graph->all_origins & ORIGIN_SHIFTED) && i < graph->nodes.count; i++) {
    BufferNode *node = graph->nodes.items[i];
    node->is_manual |= node->is_new && node_return_is_settled(graph, node) &&
                       (class_of_node(node)->class_origins & ORIGIN_SHIFTED);
  }
}

// A copy of their bytes would not keep those buffers alive.
static void refuse_clones_of_holding_bytes(const BufferGraph *graph) {
  SWEEP (r, &graph->ctx->guard, graph->returns) {
    const Op *exit = graph->returns.items[r];
    for (uint32_t i = 0; i < exit->operand_count; i++) {
      const BufferNode *node = buffer_node(graph, op_operand(exit, i));
      if (node && (node->holds & HOLDS_BUFFERS) && node_may_be_borrowed(node) &&
          type_is_bytes(node->value->type))
        fail_op(graph->ctx, DIAG_BUFFERIZE, exit,
                "must clone result #%u, whose bytes may hold buffers, but a clone would change a "
                "value; make the function private, or return the buffer of buffers",
                i);
    }
  }
}

// Each step that changes the function starts it again from a new graph, and happens only once.
static void deallocate_function(Deallocation *pass, Op *function) {
  ArenaMark mark = arena_mark(&pass->ctx->scratch);
  BufferGraph *graph = graph_of_function(pass, function);
  contract_of(pass, function)->has_frees = graph->all_fates & FATE_FREED;
  if (is_called_from_outside(pass, function) && !function_is_deallocated(function))
    refuse_clones_of_holding_bytes(graph);
  const Lifetimes *lifetimes = lifetimes_if_needed(graph);
  const uint32_t *misleading = NULL;
  for (int attempt = 0;; attempt++) {
    if (lifetimes && pool_buffers(pass, lifetimes, misleading))
      lifetimes = lifetimes_if_needed(graph = graph_of_function(pass, function));
    leave_shifted_results(graph);
    Ownership *ownership = find_owners(pass, graph, lifetimes);
    place_releases(ownership);
    misleading = lifetimes && attempt == 0
                     ? find_misleading_comparisons(ownership, find_stale(pass, graph))
                     : NULL;
    if (!misleading) {
      emit_frees(ownership);
      break;
    }
  }
  // Once callees are settled, a later run could not see why no ledger watches what they leave.
  SWEEP (i, &pass->ctx->guard, graph->leftovers)
    if (graph->leftovers.items[i]->fates & FATE_DISGUISED)
      mark_deallocated(pass->ctx, function);
  arena_rewind(&pass->ctx->scratch, mark);
}

// An unknown op may allocate its result. bufd would not free that, and a tool that knows it would.
static void refuse_undescribed(Context *ctx, Op *root) {
  WALK_OPS (op, ctx, root)
    for (uint32_t i = 0; i < op->result_count; i++)
      if (type_is_buffer(op->results[i].type) && op_may_be_known_elsewhere(op))
        fail_at(ctx, DIAG_BUFFERIZE, op->loc,
                NOT_DEALLOCATED "'%s' may allocate its result; describe it in a --dialect-file",
                op->info->name.data);
}

// Gives the roots, with the functions that it has added beside them.
static OpVec deallocate(Context *ctx, Op *const *roots, uint32_t count, const void *chosen) {
  for (uint32_t i = 0; ctx->refuses_undescribed && i < count; i++)
    refuse_undescribed(ctx, roots[i]);
  // Only a plain free can be erased, should the program's own not be enough.
  OpVec units =
      op_may_occur(ctx, "bufferization.dealloc") ? units_in(ctx, roots, count) : (OpVec){0};
  for (uint32_t i = 0; i < units.count; i++)
    if (op_has(units.items[i], OP_FUNCTION) && !function_is_deallocated(units.items[i]))
      bufferization_lower_deallocations_pass.run(ctx, units.items[i], NULL);
  Deallocation pass = {ctx, summaries_new(ctx),
                       .realloc_frees = expand_reallocs(ctx, roots, count, true)};
  for (uint32_t i = 0; i < count; i++)
    VEC_PUSH(&ctx->arena, &pass.roots, roots[i]);
  settle_contracts(&pass, ((const DeallocateOptions *)chosen)->dynamic_ownership);
  for (uint32_t i = 0; i < pass.functions.count; i++)
    deallocate_function(&pass, pass.functions.items[i]);
  complete_ledgers(&pass);
  call_collectors(&pass);
  return pass.roots;
}

static void run_ownership(Context *ctx, Op *const *roots, uint32_t count, const void *chosen) {
  deallocate(ctx, roots, count, chosen);
}

static void run_pipeline(Context *ctx, Op *const *roots, uint32_t count, const void *chosen) {
  for (uint32_t i = 0; i < count; i++)
    bufferization_lower_deallocations_pass.run(ctx, roots[i], NULL);
  OpVec all = deallocate(ctx, roots, count, chosen);
  for (uint32_t i = 0; i < all.count; i++)
    bufferization_lower_deallocations_pass.run(ctx, all.items[i], NULL);
}

static const PassOption options[] = {
    {"private-function-dynamic-ownership", OPTION_BOOL,
     offsetof(DeallocateOptions, dynamic_ownership),
     .summary = "Let private functions return a flag with each buffer, rather than clone it"},
};

const Pass ownership_based_buffer_deallocation_pass = {
    .name = "ownership-based-buffer-deallocation",
    .summary = "Free each buffer after its last use",
    PASS_OPTIONS(options, DeallocateOptions),
    .run_together = run_ownership,
};

const Pass buffer_deallocation_pipeline_pass = {
    .name = "buffer-deallocation-pipeline",
    .summary = "Expand reallocs, and free each buffer after its last use with memref.dealloc",
    PASS_OPTIONS(options, DeallocateOptions),
    .run_together = run_pipeline,
};
