#include "core/bufferize/writable.h"

#include "core/ir/effects.h"
#include "core/ir/layout.h"
#include "core/support/bulk.h"

#include <inttypes.h>

enum { MAX_SLICES_FOLLOWED = 8 };

typedef struct Axis {
  int64_t stride, steps;
} Axis;

static int compare_strides(const void *first, const void *second) {
  const Axis *a = first, *b = second;
  return (a->stride > b->stride) - (a->stride < b->stride);
}

// Whether the strides that are known may put two elements in one place, as those of a broadcast or
// a sliding window do. They cannot if each steps over all that the smaller ones span.
static bool strides_repeat(Context *ctx, const Type *type, int64_t dynamic_size) {
  const Attr *layout = type_is_memref(type) && type->layout ? memref_strides(ctx, type) : NULL;
  VEC(Axis) axes = {0};
  for (int32_t i = 0; layout && i < type->rank; i++)
    if (layout->ints[i] != DYNAMIC && (type->shape[i] == DYNAMIC || type->shape[i] > 1))
      VEC_PUSH(&ctx->scratch, &axes,
               (Axis){imaxabs(layout->ints[i]),
                      (type->shape[i] == DYNAMIC ? dynamic_size : type->shape[i]) - 1});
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

static bool is_copied_into(Context *ctx, PtrMap *known, const Value *buffer, const Block *block) {
  void **slot = ptr_map_slot(&ctx->scratch, known, buffer);
  if (!*slot) {
    PtrMap *blocks = *slot = ARENA_NEW(&ctx->scratch, PtrMap);
    FOR_EACH_USE (use, buffer)
      if (op_operand_marks(use->op, use_index(use)) & MARK_OVERWRITE)
        *ptr_map_slot(&ctx->scratch, blocks, use->op->block) = use->op;
  }
  return ptr_map_get(*slot, block) != NULL;
}

// Rows of dynamic size may run into each other, unless they are a tile of rows that do not. A
// program copies into no buffer whose rows do, so a copy that runs with the conversion tells too.
static bool repeats_elements(Context *ctx, PtrMap *copied_into, const Op *conversion) {
  const Value *buffer = op_operand(conversion, 0);
  for (int depth = 0; strides_repeat(ctx, buffer->type, INT64_MAX); depth++) {
    const Op *view = buffer->op;
    if (strides_repeat(ctx, buffer->type, 2))
      return true;
    if (is_copied_into(ctx, copied_into, buffer, conversion->block))
      return false;
    if (depth == MAX_SLICES_FOLLOWED || !view || !op_is_view(view) ||
        !(op_operand_marks(view, 0) & MARK_SLICED))
      return true;
    buffer = op_operand(view, 0);
  }
  return false;
}

// Without `restrict`, other tensors may lie in the same buffer.
bool conversion_is_writable(Context *ctx, PtrMap *copied_into, const Op *conversion) {
  return op_property(conversion, "restrict") && op_property(conversion, "writable") &&
         !repeats_elements(ctx, copied_into, conversion);
}
