// The tensor ops that read, update or view an existing buffer.
#include "core/dialects/buffer_models.h"

#include "core/bufferize/model.h"
#include "core/ir/layout.h"

static void describe_shape_query(Unit *unit, Step *step) {
  (void)unit;
  step->accesses->flags = 0;
}

const BufferModel tensor_dim_buffers = {
    .traits = MODEL_IGNORES_CASTS, .describe = describe_shape_query, .becomes = "memref.dim"};
const BufferModel tensor_rank_buffers = {.describe = describe_shape_query,
                                         .becomes = "memref.rank"};
const BufferModel tensor_extract_buffers = {.traits = MODEL_IGNORES_CASTS,
                                            .becomes = "memref.load"};

static void describe_insert(Unit *unit, Step *step) {
  const Type *type = op_operand_type(step->op, 1);
  bool covers_all = type_has_static_shape(type) && type_element_count(type) == 1;
  step_update(unit, step, 1, 0, covers_all ? 0 : ACCESS_KEEPS);
}

static void rewrite_insert(Unit *unit, Step *step, Builder *builder) {
  rewrite_in_place(unit, step, builder);
  rewrite_as(unit, step, "memref.store");
}

const BufferModel tensor_insert_buffers = {.describe = describe_insert, .rewrite = rewrite_insert};

static void describe_cast(Unit *unit, Step *step) {
  step_view(unit, step, 0, DEFINED_SAME);
}

static const Type *cast_type(Unit *unit, const Tensor *result) {
  return buffer_type_with_shape(unit->ctx, access_buffer_type(result->sources), result->type);
}

static void rewrite_cast(Unit *unit, Step *step, Builder *builder) {
  rewrite_to(unit, step,
             emit_cast(builder, op_operand(step->op, 0), step_result(unit, step, 0)->view_type));
}

const BufferModel tensor_cast_buffers = {
    .describe = describe_cast, .result_type = cast_type, .rewrite = rewrite_cast};

// Views are cut only from strided buffers.
static const Type *strided_operand(Unit *unit, const Access *access, const Type *given) {
  bool is_cut = access->slice || access->target;
  return !is_cut || memref_strides(unit->ctx, given) ? NULL
                                                     : buffer_type_like(unit->ctx, given, given);
}

static void describe_extract_slice(Unit *unit, Step *step) {
  step_view(unit, step, 0, DEFINED_SLICED)->slice = slice_of_op(unit->ctx, step->op);
}

static const Type *extract_slice_type(Unit *unit, const Tensor *result) {
  return subview_type(unit->ctx, access_buffer_type(result->sources), result->sources->slice,
                      result->type);
}

const BufferModel tensor_extract_slice_buffers = {.describe = describe_extract_slice,
                                                  .operand_type = strided_operand,
                                                  .result_type = extract_slice_type,
                                                  .becomes = "memref.subview"};

static void describe_insert_slice(Unit *unit, Step *step) {
  Access *destination = step_access(step, 1);
  if (step->op->result_count)
    step_update(unit, step, 1, 0, ACCESS_KEEPS);
  else
    destination->flags = ACCESS_WRITES | ACCESS_FORCED;
  destination->slice = slice_of_op(unit->ctx, step->op);
  access_copies(destination, step_access(step, 0));
}

static void rewrite_insert_slice(Unit *unit, Step *step, Builder *builder) {
  const Access *destination = step_access(step, 1);
  Value *source = op_operand(step->op, 0), *buffer = op_operand(step->op, 1);
  builder->cause = slice_cause(unit, destination->copies);
  if (!access_copies_onto_itself(destination) && !destination->copies->tensor->undefined)
    emit_copy(builder, source,
              emit_subview(builder, buffer, slice_of_op(unit->ctx, step->op), source->type));
  if (destination->target)
    destination->target->buffer = buffer;
  op_erase(step->op);
}

const BufferModel tensor_insert_slice_buffers = {.describe = describe_insert_slice,
                                                 .operand_type = strided_operand,
                                                 .rewrite = rewrite_insert_slice};

static void describe_reshape(Unit *unit, Step *step) {
  step_view(unit, step, 0, DEFINED_RESHAPED);
}

static const Attr *reassociation_of(const Step *step) {
  return op_property(step->op, "reassociation");
}

static const Type *expanded_type(Unit *unit, const Tensor *result) {
  return memref_expanded_type(unit->ctx, access_buffer_type(result->sources),
                              reassociation_of(result->step), result->type);
}

// On buffers, a size that the result type knows must not be a value as well.
static void rewrite_expand_shape(Unit *unit, Step *step, Builder *builder) {
  Context *ctx = builder->ctx;
  Op *op = step->op;
  Tensor *result = step_result(unit, step, 0);
  const Type *chosen = result->view_type, *type = chosen;
  // A scalar expands only to static ones.
  if (op_operand_type(op, 0)->rank == 0 && !type_has_static_shape(type)) {
    int64_t *ones = ARENA_ARRAY(&ctx->scratch, int64_t, (size_t)type->rank);
    for (int32_t dim = 0; dim < type->rank; dim++)
      ones[dim] = 1;
    result->view_type = type =
        type_memref(ctx, type->rank, ones, type->element, type->layout, type->memory_space);
  }
  const Attr *statics = op_property(op, "static_output_shape");
  if (statics->count &&
      memcmp(statics->ints, type->shape, statics->count * sizeof *type->shape) != 0) {
    const Index *sizes = mixed_indices(ctx, op, (Span){1, op->operand_count - 1}, statics);
    ValueVec operands = {0};
    VEC_PUSH(&ctx->scratch, &operands, op_operand(op, 0));
    for (uint32_t dim = 0; dim < statics->count; dim++)
      if (type->shape[dim] == DYNAMIC)
        VEC_PUSH(&ctx->scratch, &operands, emit_index_value(builder, sizes[dim]));
    op_set_operands(ctx, op, operands.items, operands.count);
    op_set_property(ctx, op, "static_output_shape",
                    attr_int_array(ctx, 64, type->shape, statics->count));
  }
  rewrite_as(unit, step, "memref.expand_shape");
  Builder after = builder_after(ctx, op);
  result->buffer = emit_cast(&after, result->buffer, chosen);
}

const BufferModel tensor_expand_shape_buffers = {.describe = describe_reshape,
                                                 .operand_type = strided_operand,
                                                 .result_type = expanded_type,
                                                 .rewrite = rewrite_expand_shape};

static const Type *collapsible_operand(Unit *unit, const Access *access, const Type *given) {
  bool collapses = memref_strides(unit->ctx, given) &&
                   memref_collapsed_type(unit->ctx, given, reassociation_of(access->step), true);
  return collapses ? NULL : buffer_type_like(unit->ctx, given, given);
}

static const Type *collapsed_type(Unit *unit, const Tensor *result) {
  return memref_collapsed_type(unit->ctx, access_buffer_type(result->sources),
                               reassociation_of(result->step), true);
}

const BufferModel tensor_collapse_shape_buffers = {.describe = describe_reshape,
                                                   .operand_type = collapsible_operand,
                                                   .result_type = collapsed_type,
                                                   .becomes = "memref.collapse_shape"};

// MLIR lowers a reshape to an unranked memref as if the shape were contiguous too.
static const Type *contiguous_operand(Unit *unit, const Access *access, const Type *given) {
  return access->target || access->step->op->results->type->rank == UNRANKED
             ? buffer_type_like(unit->ctx, given, given)
             : NULL;
}

static const Type *reshaped_type(Unit *unit, const Tensor *result) {
  return buffer_type_like(unit->ctx, result->type, access_buffer_type(result->sources));
}

const BufferModel tensor_reshape_buffers = {.describe = describe_reshape,
                                            .operand_type = contiguous_operand,
                                            .result_type = reshaped_type,
                                            .becomes = "memref.reshape"};
