#include "core/buffers/slice.h"

#include "core/ir/layout.h"
#include "core/ir/signature.h"

// Takes the dynamic ones from the operands at `*operand`, and moves that past them.
static Index *take_indices(Context *ctx, const Op *op, uint32_t *operand, const Attr *statics) {
  Index *indices = arena_alloc_raw(&ctx->scratch, statics->count * sizeof(Index));
  for (uint32_t i = 0; i < statics->count; i++) {
    int64_t constant = statics->ints[i];
    indices[i] = (Index){constant, constant == DYNAMIC ? op_operand(op, (*operand)++) : NULL};
  }
  return indices;
}

Index *mixed_indices(Context *ctx, const Op *op, Span values, const Attr *statics) {
  return take_indices(ctx, op, &values.first, statics);
}

Slice *slice_of_op(Context *ctx, const Op *op) {
  const Attr *offsets = op_property(op, "static_offsets");
  uint32_t operand = op_operand_group(op, "offsets").first;
  Slice *slice = ARENA_NEW(&ctx->scratch, Slice);
  slice->rank = offsets->count;
  slice->offsets = take_indices(ctx, op, &operand, offsets);
  slice->sizes = take_indices(ctx, op, &operand, op_property(op, "static_sizes"));
  slice->strides = take_indices(ctx, op, &operand, op_property(op, "static_strides"));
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
