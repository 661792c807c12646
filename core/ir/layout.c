#include "core/ir/layout.h"

#include "core/bufd_hooks.h"
#include "core/support/bulk.h"

static int64_t *new_ints(Context *ctx, size_t count) {
  return ARENA_ARRAY(&ctx->scratch, int64_t, count);
}

// Unlike size_multiply, knows that zero times anything is zero.
static int64_t scale(int64_t a, int64_t b) {
  return a == 0 || b == 0 ? 0 : size_multiply(a, b);
}

static bool could_be_equal(int64_t a, int64_t b) {
  return a == b || a == DYNAMIC || b == DYNAMIC;
}

// Adds `factor` times `expr` to the strides and the offset. False if it is not linear.
static bool add_linear_terms(const AffineExpr *expr, int64_t factor, int64_t *strides,
                             int64_t *offset) {
  switch (expr->kind) {
  case AFFINE_CONSTANT:
  case AFFINE_SYMBOL:
    *offset =
        size_add(*offset, scale(factor, expr->kind == AFFINE_CONSTANT ? expr->value : DYNAMIC));
    return true;
  case AFFINE_DIM:
    strides[expr->value] = size_add(strides[expr->value], factor);
    return true;
  case AFFINE_ADD:
    return add_linear_terms(expr->lhs, factor, strides, offset) &&
           add_linear_terms(expr->rhs, factor, strides, offset);
  case AFFINE_MUL: {
    int64_t multiplier = 0;
    if (expr->rhs->has_dims)
      return false;
    if (!affine_evaluate(expr->rhs, NULL, NULL, &multiplier))
      multiplier = DYNAMIC;
    return add_linear_terms(expr->lhs, scale(factor, multiplier), strides, offset);
  }
  default:
    return false;
  }
}

const Attr *memref_strides(Context *ctx, const Type *memref) {
  const Attr *layout = memref->layout;
  if (memref->rank == UNRANKED)
    return NULL;
  if (attr_is(layout, ATTR_STRIDED))
    return layout;
  uint32_t rank = (uint32_t)memref->rank;
  int64_t *strides = new_ints(ctx, rank);
  int64_t offset = 0;
  if (!layout) {
    // As in MLIR, an empty dimension leaves the strides outside it unknown.
    int64_t stride = 1;
    for (uint32_t dim = rank; dim-- > 0;) {
      strides[dim] = stride;
      stride = memref->shape[dim] == 0 ? DYNAMIC : size_multiply(stride, memref->shape[dim]);
    }
  } else if (layout->kind != ATTR_AFFINE_MAP || layout->count != 1 || layout->dims != rank ||
             !add_linear_terms(layout->exprs[0], 1, strides, &offset)) {
    return NULL;
  }
  return attr_strided(ctx, strides, rank, offset);
}

bool memref_has_identity_layout(const Type *memref) {
  const Attr *layout = memref->layout;
  return !layout || (layout->kind == ATTR_STRIDED && layout->count == 1 && layout->ints[0] == 1 &&
                     layout->value == 0);
}

bool memref_is_contiguous(Context *ctx, const Type *memref) {
  if (!memref->layout)
    return true;
  const Attr *strided = memref_strides(ctx, memref);
  int64_t dense = 1;
  for (int32_t dim = memref->rank; strided && dim-- > 0;) {
    if (memref->shape[dim] != 1 && (dense == DYNAMIC || strided->ints[dim] != dense))
      return false;
    dense = size_multiply(dense, memref->shape[dim]);
  }
  return strided != NULL;
}

bool attr_can_be_memory_space(const Attr *attr) {
  return !attr || attr->kind == ATTR_INTEGER || attr->kind == ATTR_STRING ||
         attr->kind == ATTR_DICT || attr->kind == ATTR_DIALECT;
}

bool attr_can_be_layout(const Attr *attr, int32_t rank) {
  return rank != UNRANKED && (attr->kind == ATTR_DIALECT ||
                              (attr->kind == ATTR_STRIDED && attr->count == (uint32_t)rank) ||
                              (attr->kind == ATTR_AFFINE_MAP && attr->dims == (uint32_t)rank));
}

bool attr_is_declared_layout(const Context *ctx, const Attr *attr) {
  for (uint32_t i = 0; attr->kind == ATTR_DIALECT && i < ctx->hooks.count; i++) {
    Str body = attr->text, name = str_split(&body, '<');
    for (const char *const *layout = ctx->hooks.items[i]->layout_attributes; layout && *layout;
         layout++)
      if (str_is(name, *layout))
        return true;
  }
  return false;
}

const Attr *layout_fully_dynamic(Context *ctx, uint32_t rank) {
  int64_t *strides = new_ints(ctx, rank);
  for (uint32_t dim = 0; dim < rank; dim++)
    strides[dim] = DYNAMIC;
  return attr_strided(ctx, strides, rank, DYNAMIC);
}

bool memref_cast_is_legal(Context *ctx, const Type *from, const Type *to) {
  if (from->element != to->element || from->memory_space != to->memory_space ||
      !type_compatible_shape(from, to))
    return false;
  if (from->rank == UNRANKED || to->rank == UNRANKED)
    return from->rank != to->rank;
  if (from->layout == to->layout)
    return true;
  const Attr *a = memref_strides(ctx, from), *b = memref_strides(ctx, to);
  if (!a || !b || !could_be_equal(a->value, b->value))
    return false;
  for (uint32_t dim = 0; dim < a->count; dim++)
    if (!could_be_equal(a->ints[dim], b->ints[dim]))
      return false;
  return true;
}

bool shape_dropped_dims(const int64_t *sizes, int32_t rank, const Type *reduced, bool *dropped) {
  int32_t kept = 0;
  for (int32_t dim = 0; dim < rank; dim++) {
    dropped[dim] = kept >= reduced->rank || sizes[dim] != reduced->shape[kept];
    if (!dropped[dim])
      kept++;
    else if (sizes[dim] != 1)
      return false;
  }
  return kept == reduced->rank;
}

const Type *memref_subview_type(Context *ctx, const Type *source, const int64_t *offsets,
                                const int64_t *sizes, const int64_t *strides, const Type *reduced) {
  const Attr *layout = memref_strides(ctx, source);
  if (!layout)
    return NULL;
  bool *dropped = ARENA_ARRAY(&ctx->scratch, bool, layout->count);
  if (reduced && !shape_dropped_dims(sizes, source->rank, reduced, dropped))
    return NULL;
  int64_t *view_strides = new_ints(ctx, layout->count);
  int64_t offset = layout->value;
  uint32_t rank = 0;
  for (uint32_t dim = 0; dim < layout->count; dim++) {
    offset = size_add(offset, scale(offsets[dim], layout->ints[dim]));
    if (!dropped[dim])
      view_strides[rank++] = scale(strides[dim], layout->ints[dim]);
  }
  return type_memref(ctx, (int32_t)rank, reduced ? reduced->shape : sizes, source->element,
                     attr_strided(ctx, view_strides, rank, offset), source->memory_space);
}

bool memref_is_reduction_of(Context *ctx, const Type *view, const Type *full) {
  const Attr *view_layout = memref_strides(ctx, view), *layout = memref_strides(ctx, full);
  if (!view_layout || !layout || view_layout->value != layout->value)
    return false;
  int32_t kept = 0;
  for (int32_t dim = 0; dim < full->rank; dim++) {
    if (kept < view->rank && view->shape[kept] == full->shape[dim] &&
        view_layout->ints[kept] == layout->ints[dim])
      kept++;
    else if (full->shape[dim] != 1)
      return false;
  }
  return kept == view->rank;
}

const Type *memref_expanded_type(Context *ctx, const Type *source, const Attr *reassociation,
                                 const Type *expanded) {
  const Attr *layout = NULL;
  if (!memref_has_identity_layout(source)) {
    const Attr *outer = memref_strides(ctx, source);
    if (!outer)
      return NULL;
    uint32_t rank = (uint32_t)expanded->rank;
    int64_t *strides = new_ints(ctx, rank);
    uint32_t dim = rank;
    for (uint32_t group = reassociation->count; group-- > 0;) {
      int64_t stride = outer->ints[group];
      for (uint32_t left = reassociation->items[group]->count; left > 0; left--) {
        strides[--dim] = stride;
        stride = scale(stride, expanded->shape[dim]);
      }
    }
    while (dim > 0) // The source has rank 0.
      strides[--dim] = 1;
    layout = attr_strided(ctx, strides, rank, outer->value);
  }
  return type_memref(ctx, expanded->rank, expanded->shape, source->element, layout,
                     source->memory_space);
}

// The stride of `count` dimensions taken as one: that of the innermost that is not a unit. A
// dynamic size may turn out to be a unit, whose stride means nothing.
static int64_t group_stride(const int64_t *sizes, const int64_t *strides, uint32_t count) {
  uint32_t inner = count - 1;
  while (inner > 0 && sizes[inner] == 1)
    inner--;
  return inner > 0 && sizes[inner] == DYNAMIC ? DYNAMIC : strides[inner];
}

static bool group_is_contiguous(const int64_t *sizes, const int64_t *strides, uint32_t count,
                                bool certain) {
  // Unit dimensions after a static one change nothing, whatever the strides are.
  while (count > 1 && sizes[count - 1] == 1 && sizes[count - 2] != DYNAMIC)
    count--;
  int64_t expected = group_stride(sizes, strides, count);
  for (uint32_t dim = count - 1; dim-- > 0;) {
    expected = scale(expected, sizes[dim + 1]);
    if (sizes[dim] == 1)
      continue;
    if (expected == DYNAMIC || strides[dim] == DYNAMIC ? certain : expected != strides[dim])
      return false;
  }
  return true;
}

const Type *memref_collapsed_type(Context *ctx, const Type *source, const Attr *reassociation,
                                  bool certain) {
  const Attr *inner = NULL;
  if (!memref_has_identity_layout(source)) {
    inner = memref_strides(ctx, source);
    if (!inner)
      return NULL;
  }
  uint32_t rank = reassociation->count;
  int64_t *shape = new_ints(ctx, rank), *strides = new_ints(ctx, rank);
  for (uint32_t group = 0, first = 0; group < rank; group++) {
    uint32_t count = reassociation->items[group]->count;
    const int64_t *sizes = source->shape + first;
    shape[group] = 1;
    for (uint32_t dim = 0; dim < count; dim++)
      shape[group] = size_multiply(shape[group], sizes[dim]);
    if (inner) {
      if (!group_is_contiguous(sizes, inner->ints + first, count, certain))
        return NULL;
      strides[group] = group_stride(sizes, inner->ints + first, count);
    }
    first += count;
  }
  return type_memref(ctx, (int32_t)rank, shape, source->element,
                     inner ? attr_strided(ctx, strides, rank, inner->value) : NULL,
                     source->memory_space);
}

static int compare_strides(const void *first, const void *second) {
  const StridedAxis *a = first, *b = second;
  return (a->stride > b->stride) - (a->stride < b->stride);
}

int64_t span_of_axes(Context *ctx, StridedAxis *axes, uint32_t count) {
  bulk_sort(&ctx->scratch, axes, count, sizeof *axes, compare_strides);
  int64_t span = 0;
  for (uint32_t i = 0; i < count; i++) {
    StridedAxis axis = axes[i];
    if (axis.stride <= span)
      return DYNAMIC;
    span = axis.steps > (INT64_MAX - span) / axis.stride ? INT64_MAX
                                                         : span + (axis.stride * axis.steps);
  }
  return span;
}

int64_t memref_extent(Context *ctx, const Type *type) {
  const Attr *layout =
      type->rank != UNRANKED && type_has_static_shape(type) ? memref_strides(ctx, type) : NULL;
  if (!layout || layout->value < 0)
    return DYNAMIC;
  StridedAxis *axes = ARENA_ARRAY(&ctx->scratch, StridedAxis, layout->count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < layout->count; i++) {
    if (type->shape[i] == 0)
      return 0;
    if (type->shape[i] > 1)
      axes[count++] = (StridedAxis){layout->ints[i], type->shape[i] - 1};
  }
  int64_t span = span_of_axes(ctx, axes, count);
  if (span == DYNAMIC)
    return DYNAMIC;
  return span < INT64_MAX - layout->value ? span + 1 + layout->value : INT64_MAX;
}

bool memref_has_stride(Context *ctx, const Type *type, int64_t stride) {
  const Attr *strides = type_is_memref(type) && type->layout ? memref_strides(ctx, type) : NULL;
  for (int32_t dim = 0; strides && dim < type->rank; dim++)
    if (strides->ints[dim] == stride && type->shape[dim] != 1)
      return true;
  return false;
}
