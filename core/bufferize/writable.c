#include "core/bufferize/writable.h"

#include "core/ir/layout.h"
#include "core/support/bulk.h"

#include <inttypes.h>

typedef struct Axis {
  int64_t stride, steps;
} Axis;

static int compare_strides(const void *first, const void *second) {
  const Axis *a = first, *b = second;
  return (a->stride > b->stride) - (a->stride < b->stride);
}

// Whether the strides that are known may put two elements in one place, as those of a broadcast or
// a sliding window do. They cannot if each steps over all that the smaller ones span. A dynamic
// size counts as 2: to doubt every padded matrix would refuse programs that write into one.
static bool strides_repeat(Context *ctx, const Type *type) {
  const Attr *layout = type_is_memref(type) && type->layout ? memref_strides(ctx, type) : NULL;
  VEC(Axis) axes = {0};
  for (int32_t i = 0; layout && i < type->rank; i++)
    if (layout->ints[i] != DYNAMIC && (type->shape[i] == DYNAMIC || type->shape[i] > 1))
      VEC_PUSH(
          &ctx->scratch, &axes,
          (Axis){imaxabs(layout->ints[i]), type->shape[i] == DYNAMIC ? 1 : type->shape[i] - 1});
  bulk_sort(&ctx->scratch, axes.items, axes.count, sizeof(Axis), compare_strides);
  int64_t span = 0;
  for (uint32_t i = 0; i < axes.count; i++) {
    Axis axis = axes.items[i];
    if (axis.stride <= span)
      return true;
    span = axis.steps > (INT64_MAX - span) / axis.stride ? INT64_MAX
                                                         : span + (axis.stride * axis.steps);
  }
  return false;
}

// Without `restrict`, other tensors may lie in the same buffer.
bool conversion_is_writable(Context *ctx, const Op *conversion) {
  return op_property(conversion, "restrict") && op_property(conversion, "writable") &&
         !strides_repeat(ctx, op_operand_type(conversion, 0));
}
