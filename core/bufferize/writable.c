#include "core/bufferize/writable.h"

#include "core/ir/layout.h"

#include <inttypes.h>

// Whether the strides that are known may put two elements in one place, as those of a broadcast or
// a sliding window do. A dynamic
// size counts as 2: to doubt every padded matrix would refuse programs that write into one.
static bool strides_repeat(Context *ctx, const Type *type) {
  const Attr *layout = type_is_memref(type) && type->layout ? memref_strides(ctx, type) : NULL;
  VEC(StridedAxis) axes = {0};
  for (int32_t i = 0; layout && i < type->rank; i++)
    if (layout->ints[i] != DYNAMIC && (type->shape[i] == DYNAMIC || type->shape[i] > 1))
      VEC_PUSH(&ctx->scratch, &axes,
               (StridedAxis){imaxabs(layout->ints[i]),
                             type->shape[i] == DYNAMIC ? 1 : type->shape[i] - 1});
  return span_of_axes(ctx, axes.items, axes.count) == DYNAMIC;
}

// Without `restrict`, other tensors may lie in the same buffer.
bool conversion_is_writable(Context *ctx, const Op *conversion) {
  return op_property(conversion, "restrict") && op_property(conversion, "writable") &&
         !strides_repeat(ctx, op_operand_type(conversion, 0));
}
