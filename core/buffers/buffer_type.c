#include "core/buffers/buffer_type.h"

#include "core/buffers/hooks.h"
#include "core/ir/layout.h"

const Type *buffer_type_fully_dynamic(Context *ctx, const Type *buffer) {
  if (!type_is_memref(buffer) || buffer->rank == UNRANKED)
    return buffer;
  return type_with_layout(ctx, buffer, layout_fully_dynamic(ctx, (uint32_t)buffer->rank));
}

const Type *buffer_type_like(Context *ctx, const Type *shaped, const Type *buffer) {
  if (!type_is_memref(buffer))
    return buffer;
  return type_memref(ctx, shaped->rank, shaped->shape, shaped->element, NULL, buffer->memory_space);
}

const Type *buffer_type_with_shape(Context *ctx, const Type *buffer, const Type *shaped) {
  if (!type_is_memref(buffer) || type_same_shape(buffer, shaped))
    return buffer;
  const Type *plain = buffer_type_like(ctx, shaped, buffer);
  if (buffer->rank == UNRANKED || shaped->rank == UNRANKED)
    return buffer_type_fully_dynamic(ctx, plain);
  return type_with_layout(ctx, plain, buffer->layout);
}

const Type *buffer_type_to_copy_into(Context *ctx, const Type *given, const Type *wanted) {
  const Type *plain = buffer_type_like(ctx, type_is_memref(given) || !wanted ? given : wanted,
                                       wanted ? wanted : given);
  return !wanted || cast_is_certain(ctx, plain, wanted) ? plain : wanted;
}

bool buffer_type_can_be_allocated(Context *ctx, const Type *buffer) {
  if (!buffer->layout)
    return true;
  const Attr *strided = memref_strides(ctx, buffer);
  if (!strided)
    return !buffer->layout->symbols;
  // No element may lie before the start of the allocation.
  int64_t lowest = strided->value;
  for (uint32_t dim = 0; dim < strided->count; dim++)
    if (strided->ints[dim] != DYNAMIC && strided->ints[dim] < 0 && buffer->shape[dim] > 0)
      lowest = size_add(lowest, size_multiply(strided->ints[dim], buffer->shape[dim] - 1));
  return strided->value == DYNAMIC || lowest >= 0;
}

static bool is_opaque(Context *ctx, const Type *buffer) {
  return !type_is_memref(buffer) || (buffer->rank != UNRANKED && !memref_strides(ctx, buffer));
}

bool cast_is_certain(Context *ctx, const Type *from, const Type *to) {
  if (from == to)
    return true;
  if (type_is_memref(from) && type_is_memref(to) && from->memory_space != to->memory_space)
    return false;
  if (ctx->hooks.count && (is_opaque(ctx, from) || is_opaque(ctx, to)) &&
      hooks_choose_op(ctx, (Loc){0}, ACTION_CAST, from, to).info)
    return true;
  if (!type_is_memref(from) || !type_is_memref(to) || !memref_cast_is_legal(ctx, from, to))
    return false;
  if (to->rank == UNRANKED || (from->rank != UNRANKED && from->layout == to->layout))
    return true;
  const Attr *have = memref_strides(ctx, from), *want = memref_strides(ctx, to);
  if (!want || (want->value != DYNAMIC && (!have || have->value != want->value)))
    return false;
  for (uint32_t dim = 0; dim < want->count; dim++) {
    // A dynamic stride of the identity layout is not free: it follows from the sizes.
    bool is_free = want->ints[dim] == DYNAMIC && to->layout;
    if (!is_free && (!have || have->ints[dim] == DYNAMIC || have->ints[dim] != want->ints[dim]))
      return false;
  }
  return true;
}
