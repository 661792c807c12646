#include "core/dialects/buffer_models.h"

#include "core/bufferize/model.h"
#include "core/bufferize/writable.h"
#include "core/ir/signature.h"

static void describe_alloc_tensor(Unit *unit, Step *step) {
  step_result(unit, step, 0)->undefined = step->access_count == 0;
}

static const Type *alloc_tensor_type(Unit *unit, const Tensor *result) {
  const Step *step = result->step;
  const Attr *space = op_property(step->op, "memory_space");
  if (space)
    return buffer_type_in_space(unit->program, step->op->loc, result->type, BUFD_PLACE_ALLOCATION,
                                space);
  return buffer_type_for(unit->program, step->op->loc, result->type, BUFD_PLACE_ALLOCATION,
                         step->access_count ? step->accesses->tensor->buffer_type : NULL);
}

static void rewrite_alloc_tensor(Unit *unit, Step *step, Builder *builder) {
  const Type *type = step_result(unit, step, 0)->buffer_type;
  Value *source = op_named_operand(step->op, "copy");
  rewrite_to(unit, step,
             source ? emit_copy_of(unit, builder, source, type, !step->accesses->tensor->undefined)
                    : emit_alloc_sized_by(unit, builder, type, step->op->operands));
}

const BufferModel alloc_tensor_buffers = {.traits = MODEL_ASKS_FOR_COPY,
                                          .describe = describe_alloc_tensor,
                                          .result_type = alloc_tensor_type,
                                          .rewrite = rewrite_alloc_tensor};

static void describe_dealloc_tensor(Unit *unit, Step *step) {
  (void)unit;
  step->accesses->flags = ACCESS_FREES;
}

static void rewrite_dealloc_tensor(Unit *unit, Step *step, Builder *builder) {
  (void)unit;
  emit_free(builder, op_operand(step->op, 0));
  op_erase(step->op);
}

const BufferModel dealloc_tensor_buffers = {.describe = describe_dealloc_tensor,
                                            .rewrite = rewrite_dealloc_tensor};

static void describe_materialize(Unit *unit, Step *step) {
  if (step->op->result_count)
    access_copies(step_update(unit, step, 1, 0, ACCESS_FORCED), step_access(step, 0));
}

static void rewrite_materialize(Unit *unit, Step *step, Builder *builder) {
  Value *source = op_operand(step->op, 0), *destination = op_operand(step->op, 1);
  if (step->op->result_count ? !access_copies_onto_itself(step_access(step, 1))
                             : source != destination)
    emit_copy(builder, source, destination);
  if (step->op->result_count)
    step_result(unit, step, 0)->buffer = destination;
  op_erase(step->op);
}

const BufferModel materialize_in_destination_buffers = {.traits = MODEL_ASKS_FOR_COPY,
                                                        .describe = describe_materialize,
                                                        .rewrite = rewrite_materialize};

// A tensor that stays one is converted by this very op, which a later run will bufferize.
static void describe_to_buffer(Unit *unit, Step *step) {
  (void)unit;
  if (step->accesses->tensor->stays_tensor)
    step->model = NULL;
  else
    step->accesses->flags =
        ACCESS_READS | ACCESS_ESCAPES | (op_property(step->op, "read_only") ? 0 : ACCESS_WRITES);
}

static const Type *to_buffer_operand_type(Unit *unit, const Access *access, const Type *given) {
  (void)unit, (void)given;
  return access->step->op->results->type;
}

static void rewrite_to_buffer(Unit *unit, Step *step, Builder *builder) {
  (void)unit, (void)builder;
  value_replace_uses(step->op->results, op_operand(step->op, 0));
  op_erase(step->op);
}

const BufferModel to_buffer_buffers = {.traits = MODEL_ANY_BUFFER,
                                       .describe = describe_to_buffer,
                                       .operand_type = to_buffer_operand_type,
                                       .rewrite = rewrite_to_buffer};

static void describe_to_tensor(Unit *unit, Step *step) {
  tensor_from_outside(step_result(unit, step, 0), conversion_is_writable(unit->ctx, step->op));
  tensor_from_buffer(unit, step_result(unit, step, 0));
}

static const Type *to_tensor_type(Unit *unit, const Tensor *result) {
  (void)unit;
  return op_operand_type(result->step->op, 0);
}

// The op stays for those users that stay on tensors, with its promises. A later run cannot see that
// the others read the buffer, so with any it may not write that.
static void rewrite_to_tensor(Unit *unit, Step *step, Builder *builder) {
  (void)builder;
  Tensor *result = step_result(unit, step, 0);
  for (const Access *use = result->uses; use; use = use->next_use)
    if (use->step->model)
      op_set_property(unit->ctx, step->op, "writable", NULL);
  result->buffer = op_operand(step->op, 0);
  result->stays_tensor = true;
  VEC_PUSH(&unit->ctx->scratch, &unit->maybe_unused, step->op);
}

const BufferModel to_tensor_buffers = {.traits = MODEL_ANY_BUFFER | MODEL_CONVERTS,
                                       .describe = describe_to_tensor,
                                       .result_type = to_tensor_type,
                                       .rewrite = rewrite_to_tensor};
