// The ops that compute each element of a new tensor from the same position of their operands, and
// that bufferize without convert-elementwise-to-linalg. Each becomes a linalg.generic.
#include "core/dialects/buffer_models.h"

#include "core/bufferize/model.h"
#include "core/dialects/linalg/linalg.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"

// The type of the result or an operand that has a rank, or NULL.
static const Type *ranked_shape(const Op *op) {
  const Type *shape = op->results->type;
  for (uint32_t i = 0; shape->rank == UNRANKED && i < op->operand_count; i++)
    shape = op_operand_type(op, i);
  return shape->rank == UNRANKED ? NULL : shape;
}

// Allocates the result, and starts the payload that computes it. A loop nest needs a rank, so if no
// type has one, the operands are copied into contiguous memory and one loop runs over that.
static Builder begin_payload(Unit *unit, Step *step, Builder *builder) {
  Context *ctx = unit->ctx;
  const Op *op = step->op;
  Tensor *result = step_result(unit, step, 0);
  const Type *type = result->buffer_type, *shape = ranked_shape(op);
  ValueVec operands = {0};
  Value *like = op_operand(op, 0);
  for (uint32_t i = 0; i < op->operand_count; i++) {
    Value *buffer = op_operand(op, i);
    if (!type_is_memref(buffer->type) || !type_is_memref(type))
      fail_op(ctx, DIAG_BUFFERIZE, op, "has no form on buffers of type %s",
              type_text(ctx, type_is_memref(type) ? buffer->type : type));
    if (!shape)
      buffer = op_operand(emit_copy_of(unit, builder, buffer, buffer->type, true)->op, 0);
    else if (buffer->type->rank == UNRANKED)
      buffer =
          emit_cast(builder, buffer,
                    buffer_type_with_shape(ctx, buffer->type,
                                           type_with_element(ctx, shape, buffer->type->element)));
    VEC_PUSH(&ctx->scratch, &operands, buffer);
    like = shape && i == 0 ? buffer : like;
  }
  const Type *allocated =
      shape && type->rank == UNRANKED
          ? buffer_type_like(ctx, type_with_element(ctx, shape, type->element), type)
          : type;
  Value *buffer = emit_copy_of(unit, builder, like, allocated, false);
  VEC_PUSH(&ctx->scratch, &operands, shape ? buffer : op_operand(buffer->op, 0));
  result->buffer = emit_cast(builder, buffer, type);
  return linalg_begin_elementwise(builder, operands, 1);
}

static void rewrite_elementwise(Unit *unit, Step *step, Builder *builder) {
  Builder payload = begin_payload(unit, step, builder);
  linalg_yield_scalar_form(&payload, step->op);
  op_erase(step->op);
}

const BufferModel arith_index_cast_buffers = {.result_type = result_type_near_operand,
                                              .rewrite = rewrite_elementwise};

// With one condition for the whole tensor, the result is one of the two buffers.
static void describe_select(Unit *unit, Step *step) {
  if (step_access(step, 0))
    return;
  step_join(unit, step, 1);
  step_join(unit, step, 2);
}

static void rewrite_select(Unit *unit, Step *step, Builder *builder) {
  if (step_access(step, 0))
    rewrite_elementwise(unit, step, builder);
  else
    rewrite_as(unit, step, "arith.select");
}

const BufferModel arith_select_buffers = {.traits = MODEL_ANY_BUFFER,
                                          .describe = describe_select,
                                          .result_type = result_type_near_operand,
                                          .rewrite = rewrite_select};

static Value *emit_conversion(Builder *payload, const char *name, Value *value, const Type *type) {
  return value->type == type ? value : build_op(payload, name, &value, 1, type)->results;
}

static const Type *without_sign(Context *ctx, const Type *type) {
  return type->kind == TYPE_INTEGER ? type_integer(ctx, type->width) : type;
}

// arith has no op that takes a signed or an unsigned integer. Lowering removes the casts for those.
static void rewrite_bitcast(Unit *unit, Step *step, Builder *builder) {
  static const char change_sign[] = "builtin.unrealized_conversion_cast";
  Builder payload = begin_payload(unit, step, builder);
  const Type *type = step->op->results->type->element;
  Value *bits = block_argument(payload.block, 0);
  bits = emit_conversion(&payload, change_sign, bits, without_sign(unit->ctx, bits->type));
  bits = emit_conversion(&payload, "arith.bitcast", bits, without_sign(unit->ctx, type));
  bits = emit_conversion(&payload, change_sign, bits, type);
  build_op(&payload, "linalg.yield", &bits, 1, NULL);
  op_erase(step->op);
}

const BufferModel tensor_bitcast_buffers = {.result_type = result_type_near_operand,
                                            .rewrite = rewrite_bitcast};
