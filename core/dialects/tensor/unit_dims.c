#include "core/dialects/tensor/unit_dims.h"

static Value *drop_unit_dims(Builder *builder, Value *tensor) {
  Context *ctx = builder->ctx;
  const Type *type = tensor->type;
  uint32_t rank = (uint32_t)type->rank;
  IntVec sizes = {0}, ones = {0};
  for (uint32_t dim = 0; dim < rank; dim++) {
    VEC_PUSH(&ctx->scratch, &ones, 1);
    if (type->shape[dim] != 1)
      VEC_PUSH(&ctx->scratch, &sizes, type->shape[dim]);
  }
  if (sizes.count == rank)
    return tensor;
  OpState state;
  build_begin(builder, &state, "tensor.extract_slice");
  state_add_operand(&state, tensor);
  for (int group = 0; group < 3; group++) // The dynamic offsets, sizes and strides.
    state_add_operand(&state, NULL);
  const int64_t *zeros = ARENA_ARRAY(&ctx->scratch, int64_t, rank);
  state_set(&state, "static_offsets", attr_int_array(ctx, 64, zeros, rank));
  state_set(&state, "static_sizes", attr_int_array(ctx, 64, type->shape, rank));
  state_set(&state, "static_strides", attr_int_array(ctx, 64, ones.items, rank));
  state_add_result(&state, type_tensor(ctx, (int32_t)sizes.count, sizes.items, type->element));
  return build_end(builder, &state)->results;
}

// A dimension of size 1 joins the group of the next larger one, or else the last group.
static const Attr *reassociation(Context *ctx, uint32_t group_count, const Type *expanded) {
  AttrVec groups = {0}, group = {0};
  for (int32_t dim = 0; dim < expanded->rank && group_count; dim++) {
    VEC_PUSH(&ctx->scratch, &group, attr_i64(ctx, dim));
    bool is_last_group = groups.count + 1 == group_count;
    if (is_last_group ? dim + 1 == expanded->rank : expanded->shape[dim] != 1) {
      VEC_PUSH(&ctx->scratch, &groups, attr_array(ctx, group.items, group.count));
      group.count = 0;
    }
  }
  return attr_array(ctx, groups.items, groups.count);
}

Value *tensor_move_unit_dims(Builder *builder, Value *tensor, const Type *type) {
  Context *ctx = builder->ctx;
  Value *dropped = drop_unit_dims(builder, tensor);
  if (dropped->type == type)
    return dropped;
  Op *expand = build_op(builder, "tensor.expand_shape", &dropped, 1, type);
  op_set_property(ctx, expand, "reassociation",
                  reassociation(ctx, (uint32_t)dropped->type->rank, type));
  op_set_property(ctx, expand, "static_output_shape",
                  attr_int_array(ctx, 64, type->shape, (uint32_t)type->rank));
  return expand->results;
}
