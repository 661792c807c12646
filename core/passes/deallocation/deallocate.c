// The two passes that add frees: one leaves hard cases as bufferization.dealloc, and the pipeline
// also expands reallocs and lowers everything.
#include "core/ir/call_graph.h"
#include "core/passes/deallocation/ownership.h"
#include "core/passes/pass.h"

extern const Pass bufferization_lower_deallocations_pass;

typedef struct DeallocateOptions {
  bool dynamic_ownership;
} DeallocateOptions;

Contract *contract_of(Deallocation *pass, const Op *function) {
  Arena *arena = &pass->ctx->arena;
  void **slot = ptr_map_slot(arena, &pass->contracts, function);
  if (!*slot) {
    const Type *type = function_type(function);
    Contract *contract = *slot = ARENA_NEW(arena, Contract);
    contract->returns_ownership = op_attribute(function, RETURNS_OWNERSHIP_ATTRIBUTE) != NULL;
    contract->frees_argument = ARENA_ARRAY(arena, bool, type->inputs.count);
    // With room for a flag after each.
    contract->results = ARENA_ARRAY(arena, ResultSharing, 2 * (size_t)type->results.count);
  }
  return *slot;
}

// Adds a flag to the results for each buffer among them, on a function or a call of it.
static Types add_flag_types(Context *ctx, Op *op, Types results) {
  TypeVec all = {0};
  AttrVec attrs = {0};
  const Attr *old = op_property(op, "res_attrs");
  for (uint32_t i = 0; i < results.count; i++)
    VEC_PUSH(&ctx->scratch, &all, results.items[i]);
  for (uint32_t i = 0; i < results.count; i++)
    if (type_is_buffer(results.items[i]))
      VEC_PUSH(&ctx->scratch, &all, type_integer(ctx, 1));
  for (uint32_t i = 0; old && i < all.count; i++)
    VEC_PUSH(&ctx->scratch, &attrs, i < old->count ? old->items[i] : attr_dict(ctx, NULL, 0));
  if (old)
    op_set_property(ctx, op, "res_attrs", attr_array(ctx, attrs.items, attrs.count));
  return TYPES_OF(all);
}

static void return_ownership(Deallocation *pass, Op *const *roots, uint32_t count) {
  Context *ctx = pass->ctx;
  PtrMap addressed = addressed_functions(&pass->symbols, roots, count), changed = {0};
  OpVec calls = {0};
  for (uint32_t i = 0; i < count; i++)
    WALK_OPS (op, ctx, roots[i]) {
      if (op_has(op, OP_CALL))
        VEC_PUSH(&ctx->scratch, &calls, op);
      if (!op_has(op, OP_FUNCTION) || !op_body(op, 0) || symbol_is_public(op) ||
          ptr_map_get(&addressed, op) || contract_of(pass, op)->returns_ownership)
        continue;
      const Type *type = function_type(op);
      Types results = add_flag_types(ctx, op, type->results);
      if (results.count == type->results.count)
        continue;
      op_set_property(ctx, op, "function_type",
                      attr_type(ctx, type_function(ctx, type->inputs, results)));
      contract_of(pass, op)->returns_ownership = true;
      *ptr_map_slot(&ctx->scratch, &changed, op) = op;
    }
  for (uint32_t i = 0; i < calls.count; i++) {
    Op *call = calls.items[i];
    if (!ptr_map_get(&changed, call_callee(&pass->symbols, call)))
      continue;
    Types results = add_flag_types(ctx, call, op_result_types(ctx, call));
    op_append_results(
        ctx, call, (Types){results.items + call->result_count, results.count - call->result_count});
  }
}

// The old buffer is left for this pass to free, unless the program frees the new one itself.
static void expand_reallocs(Deallocation *pass, Op *function) {
  OpVec reallocs = find_reallocs(pass->ctx, function);
  const Ownership *ownership =
      reallocs.count ? ownership_trace(pass, function, TRACE_REALLOCS_ALIAS) : NULL;
  for (uint32_t i = 0; i < reallocs.count; i++) {
    Op *realloc = reallocs.items[i];
    const Buffer *result = buffer_of(ownership, realloc->results);
    if (result)
      expand_realloc(pass->ctx, realloc, result->is_manual);
  }
}

static void deallocate_function(Deallocation *pass, Op *function) {
  Context *ctx = pass->ctx;
  ArenaMark mark = arena_mark(&ctx->scratch);
  if (pass->expands_reallocs)
    expand_reallocs(pass, function);
  Ownership *ownership = ownership_trace(pass, function, TRACE_PLAIN);
  ownership_place(ownership);
  if (ownership_compares_shifted(ownership)) {
    ownership = ownership_trace(pass, function, TRACE_SHIFTS_ESCAPE);
    ownership_place(ownership);
  }
  ownership_rewrite(ownership);
  if (ownership->contract->returns_ownership)
    op_set_attribute(ctx, function, RETURNS_OWNERSHIP_ATTRIBUTE, attr_unit(ctx));
  arena_rewind(&ctx->scratch, mark);
}

static void deallocate(Context *ctx, Op *const *roots, uint32_t count,
                       const DeallocateOptions *options, bool expands_reallocs) {
  Deallocation pass = {.ctx = ctx,
                       .symbols = {.ctx = ctx, .arena = &ctx->arena},
                       .expands_reallocs = expands_reallocs};
  ctx->has_deallocated = true;
  if (options->dynamic_ownership)
    return_ownership(&pass, roots, count);
  CallGroups groups = call_groups(&pass.symbols, roots, count);
  for (uint32_t i = 0; i < groups.count; i++)
    for (uint32_t j = 0; j < groups.items[i].count; j++)
      if (op_body(groups.items[i].functions[j], 0))
        deallocate_function(&pass, groups.items[i].functions[j]);
}

static void run_ownership(Context *ctx, Op *const *roots, uint32_t count, const void *chosen) {
  deallocate(ctx, roots, count, chosen, false);
}

static void run_pipeline(Context *ctx, Op *const *roots, uint32_t count, const void *chosen) {
  deallocate(ctx, roots, count, chosen, true);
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
