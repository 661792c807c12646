#include "core/passes/plan/copies/views.h"

#include "core/buffers/buffer_type.h"
#include "core/buffers/slice.h"
#include "core/ir/equivalence.h"
#include "core/ir/layout.h"

static const Type *retype_subview(Context *ctx, const Op *view, const Type *source) {
  return subview_type(ctx, source, slice_of_op(ctx, view), view->results->type);
}

static const Type *retype_cast(Context *ctx, const Op *view, const Type *source) {
  const Type *type = view->results->type;
  if (memref_cast_is_legal(ctx, source, type) && cast_is_certain(ctx, source, type))
    return type;
  return type_same_shape(source, type) ? source : NULL;
}

static const Type *retype_expand(Context *ctx, const Op *view, const Type *source) {
  return memref_expanded_type(ctx, source, op_property(view, "reassociation"), view->results->type);
}

static const Type *retype_collapse(Context *ctx, const Op *view, const Type *source) {
  return memref_collapsed_type(ctx, source, op_property(view, "reassociation"), true);
}

static Value *invert_cast(Builder *builder, const Op *view, Value *result) {
  (void)builder;
  return type_same_shape(op_operand_type(view, 0), result->type) ? result : NULL;
}

static Value *reshape_back(Builder *builder, const Op *view, Value *result, bool expands) {
  Context *ctx = builder->ctx;
  const Type *shape = op_operand_type(view, 0);
  const Attr *groups = op_property(view, "reassociation");
  if (!type_has_static_shape(shape) || !type_has_static_shape(result->type))
    return NULL;
  const Type *type = expands ? memref_expanded_type(ctx, result->type, groups, shape)
                             : memref_collapsed_type(ctx, result->type, groups, true);
  if (!type)
    return NULL;
  OpState state;
  build_begin(builder, &state, expands ? "memref.expand_shape" : "memref.collapse_shape");
  state_add_operand(&state, result);
  state_set(&state, "reassociation", groups);
  if (expands) {
    state_add_group(&state, NULL, 0);
    state_set(&state, "static_output_shape",
              attr_int_array(ctx, 64, shape->shape, (uint32_t)shape->rank));
  }
  state_add_result(&state, type);
  return build_end(builder, &state)->results;
}

static Value *invert_expand(Builder *builder, const Op *view, Value *result) {
  return reshape_back(builder, view, result, false);
}

static Value *invert_collapse(Builder *builder, const Op *view, Value *result) {
  return reshape_back(builder, view, result, true);
}

enum { SUBVIEW, CAST, EXPAND, COLLAPSE };
static const ViewKind kinds[] = {
    [SUBVIEW] = {"memref.subview", retype_subview},
    [CAST] = {"memref.cast", retype_cast, invert_cast},
    [EXPAND] = {"memref.expand_shape", retype_expand, invert_expand},
    [COLLAPSE] = {"memref.collapse_shape", retype_collapse, invert_collapse},
};

const ViewKind *view_kind(const Op *op) {
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    if (op_is(op, kinds[i].name))
      return &kinds[i];
  return NULL;
}

Value *view_again(Builder *builder, const Op *view, Value *source) {
  const Type *type = source->type == op_operand_type(view, 0)
                         ? view->results->type
                         : view_kind(view)->retype(builder->ctx, view, source->type);
  if (!type)
    return NULL;
  if (type == source->type && view_kind(view) == &kinds[CAST])
    return source;
  Op *again = op_clone(builder->ctx, view, &(PtrMap){0});
  use_set(again->operands, source);
  again->results->type = type;
  op_insert(builder->block, builder->before, again);
  return again->results;
}

static const Value *skip_casts(const Touches *touches, const Value *value) {
  for (int depth = 0; depth < VIEW_DEPTH_LIMIT; depth++) {
    const Value *parent = view_of(touches, value)->parent;
    if (!parent || view_kind(value->op) != &kinds[CAST])
      break;
    value = parent;
  }
  return value;
}

static bool are_taken_alike(const Op *a, const Op *b) {
  if (!ops_have_same_form(a, b))
    return false;
  for (uint32_t i = 1; i < a->operand_count; i++)
    if (op_operand(a, i) != op_operand(b, i))
      return false;
  return true;
}

bool views_are_same(const Touches *touches, const Value *a, const Value *b) {
  for (int depth = 0; a && b && depth < VIEW_DEPTH_LIMIT; depth++) {
    a = skip_casts(touches, a);
    b = skip_casts(touches, b);
    if (a == b)
      return true;
    if (!view_of(touches, a)->parent || !view_of(touches, b)->parent ||
        !are_taken_alike(a->op, b->op))
      return false;
    a = view_of(touches, a)->parent;
    b = view_of(touches, b)->parent;
  }
  return false;
}

static bool ends_before(const Slice *a, const Slice *b, uint32_t dim) {
  if (a->strides[dim].constant <= 0 || b->strides[dim].constant <= 0)
    return false;
  int64_t steps = size_add(a->sizes[dim].constant, -1);
  int64_t last = size_add(a->offsets[dim].constant, size_multiply(steps, a->strides[dim].constant));
  return last != DYNAMIC && last < b->offsets[dim].constant;
}

static bool slices_are_disjoint(Context *ctx, const Op *a, const Op *b) {
  ArenaMark mark = arena_mark(&ctx->scratch);
  const Slice *first = slice_of_op(ctx, a), *second = slice_of_op(ctx, b);
  bool are_disjoint = false;
  for (uint32_t dim = 0; dim < first->rank; dim++)
    are_disjoint |= ends_before(first, second, dim) || ends_before(second, first, dim);
  arena_rewind(&ctx->scratch, mark);
  return are_disjoint;
}

// The subviews on the way up from a value.
static uint32_t slices_above(const Touches *touches, const Value *value, const Op **slices) {
  uint32_t count = 0;
  for (int depth = 0; depth < VIEW_DEPTH_LIMIT && view_of(touches, value)->parent; depth++) {
    if (view_kind(value->op) == &kinds[SUBVIEW])
      slices[count++] = value->op;
    value = view_of(touches, value)->parent;
  }
  return count;
}

bool views_are_disjoint(const Touches *touches, const Value *a, const Value *b) {
  // In a buffer with unknown strides, two indices may name one element.
  if (!view_of(touches, a)->is_plain || !view_of(touches, b)->is_plain)
    return false;
  const Op *first[VIEW_DEPTH_LIMIT], *second[VIEW_DEPTH_LIMIT];
  uint32_t first_count = slices_above(touches, a, first);
  uint32_t second_count = slices_above(touches, b, second);
  for (uint32_t i = 0; i < first_count; i++)
    for (uint32_t k = 0; k < second_count; k++)
      if (views_are_same(touches, op_operand(first[i], 0), op_operand(second[k], 0)) &&
          slices_are_disjoint(touches->ctx, first[i], second[k]))
        return true;
  return false;
}
