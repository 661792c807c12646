#include "core/dialects/linalg/structured.h"

#include "core/ir/signature.h"

// It takes over `payload`, a detached block.
static Op *build_generic(Builder *builder, ValueVec operands, uint32_t init_count, LoopNest loops,
                         Block *payload) {
  Context *ctx = builder->ctx;
  uint32_t input_count = operands.count - init_count;
  OpState state;
  build_begin(builder, &state, "linalg.generic");
  state_add_group(&state, operands.items, input_count);
  state_add_group(&state, ITEMS_AFTER(operands.items, input_count), init_count);
  for (uint32_t i = input_count; i < operands.count; i++)
    if (type_is_tensor(operands.items[i]->type))
      state_add_result(&state, operands.items[i]->type);
  const Attr **iterators = ARENA_ARRAY(&ctx->scratch, const Attr *, loops.loop_count);
  for (uint32_t i = 0; i < loops.loop_count; i++)
    iterators[i] = linalg_iterator_type(ctx, str(loops.is_reduction[i] ? "reduction" : "parallel"));
  state_set(&state, "indexing_maps", attr_array(ctx, loops.maps, operands.count));
  state_set(&state, "iterator_types", attr_array(ctx, iterators, loops.loop_count));
  state_add_body(&state, payload);
  return build_end(builder, &state);
}

Op *linalg_generalize(Context *ctx, Op *op) {
  ValueVec operands = op_operand_values(ctx, op);
  Block *payload = op_body(op, 0);
  block_detach(payload);
  Builder builder = builder_before(ctx, op);
  Op *generic = build_generic(&builder, operands, op_marked_operands(op, MARK_INIT).count,
                              linalg_loops(ctx, op), payload);
  generic->attributes = op->attributes;
  for (uint32_t i = 0; op->attributes && i < op->attributes->count; i++)
    if (op_info_has_property(generic->info, op->attributes->entries[i].name))
      op_set_attribute(ctx, generic, str_copy(&ctx->scratch, op->attributes->entries[i].name).data,
                       NULL);
  op_replace(op, generic);
  return generic;
}

Builder linalg_begin_parallel(Builder *builder, ValueVec operands, uint32_t init_count,
                              const Attr *const *maps) {
  Context *ctx = builder->ctx;
  Block *payload = block_new(ctx);
  for (uint32_t i = 0; i < operands.count; i++)
    block_add_argument(ctx, payload, linalg_element(operands.items[i]->type), builder->loc);
  LoopNest loops = {maps, ARENA_ARRAY(&ctx->scratch, bool, maps[0]->dims), maps[0]->dims};
  build_generic(builder, operands, init_count, loops, payload);
  return (Builder){ctx, payload, NULL, builder->loc};
}

Builder linalg_begin_elementwise(Builder *builder, ValueVec operands, uint32_t init_count) {
  Context *ctx = builder->ctx;
  uint32_t rank = (uint32_t)VEC_LAST(&operands)->type->rank;
  const Attr **maps = ARENA_ARRAY(&ctx->scratch, const Attr *, operands.count);
  for (uint32_t i = 0; i < operands.count; i++)
    maps[i] = linalg_is_indexed(operands.items[i]->type) ? affine_identity_map(ctx, rank)
                                                         : affine_map(ctx, rank, 0, NULL, 0);
  return linalg_begin_parallel(builder, operands, init_count, maps);
}

void linalg_yield_scalar_form(Builder *payload, const Op *op) {
  Context *ctx = payload->ctx;
  Op *scalar = op_clone(ctx, op, &(PtrMap){0});
  op_set_operands(ctx, scalar, payload->block->arguments.items, op->operand_count);
  op_insert(payload->block, NULL, scalar);
  ValueVec results = {0};
  for (uint32_t i = 0; i < op->result_count; i++) {
    scalar->results[i].type = op->results[i].type->element;
    VEC_PUSH(&ctx->scratch, &results, &scalar->results[i]);
  }
  build_op(payload, "linalg.yield", results.items, results.count, NULL);
}

Value *linalg_build_index(Builder *payload, int64_t loop) {
  Op *op = build_op(payload, "linalg.index", NULL, 0, type_index(payload->ctx));
  op_set_property(payload->ctx, op, "dim", attr_i64(payload->ctx, loop));
  return op->results;
}
