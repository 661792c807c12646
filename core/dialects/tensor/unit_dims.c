#include "core/dialects/tensor/unit_dims.h"

#include "core/buffers/emit.h"

static Value *drop_unit_dims(Builder *builder, Value *tensor) {
  Context *ctx = builder->ctx;
  const Type *type = tensor->type;
  uint32_t rank = (uint32_t)type->rank;
  Index *indices = ARENA_ARRAY(&ctx->scratch, Index, 3 * (size_t)rank);
  Slice whole = {rank, indices, indices + rank, indices + 2 * rank};
  IntVec sizes = {0};
  for (uint32_t dim = 0; dim < rank; dim++) {
    whole.sizes[dim].constant = type->shape[dim];
    whole.strides[dim].constant = 1;
    if (type->shape[dim] != 1)
      VEC_PUSH(&ctx->scratch, &sizes, type->shape[dim]);
  }
  if (sizes.count == rank)
    return tensor;
  OpState state;
  build_begin(builder, &state, "tensor.extract_slice");
  state_add_operand(&state, tensor);
  state_add_slice(&state, &whole);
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
