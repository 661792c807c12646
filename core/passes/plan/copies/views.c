#include "core/passes/plan/copies/views.h"

#include "core/ir/layout.h"

Value *view_inverted(Builder *builder, const Op *view, Value *result) {
  Context *ctx = builder->ctx;
  const Type *shape = op_operand_type(view, 0);
  const Attr *groups = op_property(view, "reassociation");
  if (op_operand_marks(view, 0) & MARK_SAME)
    return type_same_shape(shape, result->type) ? result : NULL;
  bool expands = shape->rank > result->type->rank;
  if (shape->rank == result->type->rank)
    return result;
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

Value *view_again(Builder *builder, const Op *view, Value *source) {
  const Type *type = source->type == op_operand_type(view, 0) && type_fixes_strides(source->type)
                         ? view->results->type
                         : view->info->row->view_type(builder->ctx, view, source->type);
  if (!type)
    return NULL;
  if (type == source->type && (op_operand_marks(view, 0) & MARK_SAME))
    return source;
  Op *again = op_clone(builder->ctx, view, &(PtrMap){0});
  use_set(again->operands, source);
  again->results->type = type;
  op_insert(builder->block, builder->before, again);
  return again->results;
}
