// Turns the ops of MLIR 19 to 21 into today's as they are created.
#include "core/dialects/linalg/structured.h"

#include "core/ir/report.h"

// Drops what mlir-opt cached on the old op, which it would trust on the new one.
static void become(Context *ctx, OpState *state, const char *name, const Attr *maps) {
  state_set(state, "linalg.memoized_indexing_maps", NULL);
  state->info = op_info(ctx, str(name));
  state_set(state, "indexing_maps", maps);
}

void linalg_upgrade_transposed_matmul(Context *ctx, OpState *state) {
  bool batched = str_starts_with(state->info->name, "linalg.batch_");
  become(ctx, state, batched ? "linalg.batch_matmul" : "linalg.matmul",
         linalg_default_maps(ctx, state->info));
}

static ScalarFunction elemwise_function(Context *ctx, const OpState *state) {
  ScalarFunction function = structured_details(state->info)->function;
  uint32_t arity = linalg_input_count(PAYLOAD_CONVERTED, function);
  const char *attr_name = arity == 1 ? "linalg.unary_fn" : "linalg.binary_fn";
  const Attr *fun = state_get(state, "fun");
  if (fun && (!linalg_function_named(fun, attr_name, &function) ||
              linalg_input_count(PAYLOAD_CONVERTED, function) != arity))
    fail_at(ctx, DIAG_INVALID_IR, state->loc, "'%s' op has a 'fun' that is no known #%s",
            state->info->name.data, attr_name);
  return function;
}

void linalg_complete_elemwise(Context *ctx, OpState *state) {
  linalg_add_payload(ctx, state, PAYLOAD_CONVERTED, elemwise_function(ctx, state));
}

// linalg.elementwise converts nothing, so an op with mixed element types becomes a linalg.generic.
void linalg_upgrade_elemwise(Context *ctx, OpState *state) {
  ScalarFunction function = elemwise_function(ctx, state);
  uint32_t count = state->operands.count;
  if (count == 0)
    fail_at(ctx, DIAG_INVALID_IR, state->loc, "'%s' op has no operands", state->info->name.data);
  const Type *init = VEC_LAST(&state->operands)->type;
  uint32_t rank = linalg_rank(init);
  const Attr **maps = ARENA_ARRAY(&ctx->scratch, const Attr *, count);
  bool converts = false;
  for (uint32_t i = 0; i < count; i++) {
    const Type *type = state->operands.items[i]->type;
    maps[i] = linalg_pointwise_map(ctx, rank, type);
    converts |= linalg_element(type) != linalg_element(init);
  }
  state_set(state, "fun", NULL);
  state_set(state, "cast", NULL);
  become(ctx, state, converts ? "linalg.generic" : "linalg.elementwise",
         attr_array(ctx, maps, count));
  if (!converts) {
    state_set(state, "kind", linalg_elementwise_kind(ctx, function));
    return;
  }
  const Attr **iterators = ARENA_ARRAY(&ctx->scratch, const Attr *, rank);
  for (uint32_t i = 0; i < rank; i++)
    iterators[i] = linalg_iterator_type(ctx, str("parallel"));
  state_set(state, "iterator_types", attr_array(ctx, iterators, rank));
}

// The payload of linalg.map had no argument for the init.
void linalg_upgrade_map(Context *ctx, OpState *state) {
  Block *payload = state->regions.count ? state->regions.items[0]->first : NULL;
  if (payload && payload->arguments.count + 1 == state->operands.count)
    block_add_argument(ctx, payload, linalg_element(VEC_LAST(&state->operands)->type), state->loc);
}
