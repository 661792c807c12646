#include "core/buffers/slice.h"

#include "core/ir/layout.h"
#include "core/ir/signature.h"

Index *mixed_indices(Context *ctx, const Op *op, Span values, const Attr *statics) {
  Index *indices = ARENA_ARRAY(&ctx->scratch, Index, statics->count);
  for (uint32_t i = 0; i < statics->count; i++) {
    indices[i].constant = statics->ints[i];
    if (statics->ints[i] == DYNAMIC)
      indices[i].value = op_operand(op, values.first++);
  }
  return indices;
}

Slice *slice_of_op(Context *ctx, const Op *op) {
  const Attr *offsets = op_property(op, "static_offsets");
  Slice *slice = ARENA_NEW(&ctx->scratch, Slice);
  slice->rank = offsets->count;
  slice->offsets = mixed_indices(ctx, op, op_operand_group(op, "offsets"), offsets);
  slice->sizes =
      mixed_indices(ctx, op, op_operand_group(op, "sizes"), op_property(op, "static_sizes"));
  slice->strides =
      mixed_indices(ctx, op, op_operand_group(op, "strides"), op_property(op, "static_strides"));
  return slice;
}

const int64_t *index_constants(Context *ctx, const Index *indices, uint32_t count) {
  int64_t *constants = ARENA_ARRAY(&ctx->scratch, int64_t, count);
  for (uint32_t i = 0; i < count; i++)
    constants[i] = indices[i].constant;
  return constants;
}

const Type *subview_type(Context *ctx, const Type *buffer, const Slice *slice, const Type *shape) {
  return memref_subview_type(ctx, buffer, index_constants(ctx, slice->offsets, slice->rank),
                             index_constants(ctx, slice->sizes, slice->rank),
                             index_constants(ctx, slice->strides, slice->rank), shape);
}
