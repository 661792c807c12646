#include "core/dialects/linalg/structured.h"

Op *linalg_build_generic(Builder *builder, ValueVec operands, uint32_t init_count, LoopNest loops,
                         Block *payload) {
  Context *ctx = builder->ctx;
  uint32_t input_count = operands.count - init_count;
  OpState state;
  build_begin(builder, &state, "linalg.generic");
  state_add_group(&state, operands.items, input_count);
  state_add_group(&state, operands.items + input_count, init_count);
  for (uint32_t i = input_count; i < operands.count; i++)
    if (type_is_tensor(operands.items[i]->type))
      state_add_result(&state, operands.items[i]->type);
  const Attr **iterators = ARENA_ARRAY(&ctx->scratch, const Attr *, loops.loop_count);
  for (uint32_t i = 0; i < loops.loop_count; i++)
    iterators[i] = linalg_iterator_type(ctx, str(loops.is_reduction[i] ? "reduction" : "parallel"));
  state_set(&state, "indexing_maps", attr_array(ctx, loops.maps, operands.count));
  state_set(&state, "iterator_types", attr_array(ctx, iterators, loops.loop_count));
  state_add_region(&state, region_new(ctx));
  block_insert(state.regions.items[0], NULL, payload);
  return build_end(builder, &state);
}
