#include "core/dialects/buffer_models.h"

#include "core/bufferize/model.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"

static bool can_initialize(const Attr *value, const Type *type) {
  return !value || value->kind == ATTR_UNIT || value->kind == ATTR_DIALECT ||
         attr_can_fill(value, type);
}

static void rewrite_global(Unit *unit, Step *step, Builder *builder) {
  (void)builder;
  Context *ctx = unit->ctx;
  Op *op = step->op;
  const Type *type = op_property(op, "type")->type;
  const Attr *value = op_property(op, "value");
  if (!type_is_tensor(type))
    return;
  if (!type_has_static_shape(type))
    fail_op(ctx, DIAG_BUFFERIZE, op, "needs a static shape to be bufferized");
  if (!can_initialize(value, type))
    fail_op(ctx, DIAG_BUFFERIZE, op, "needs a value of type '%s' to be bufferized",
            type_text(ctx, type));
  bool is_mutable = op_property(op, "is_mutable") != NULL;
  rewrite_as(unit, step, "memref.global");
  op_set_property(
      ctx, op, "type",
      attr_type(ctx, buffer_type_for(unit->program, op->loc, type, BUFD_PLACE_CONSTANT, NULL)));
  op_set_property(ctx, op, "constant", is_mutable ? NULL : attr_unit(ctx));
  // Without a value it is uninitialised, and with another dialect's attribute it is defined
  // elsewhere.
  if (!attr_is(value, ATTR_DIALECT))
    op_set_property(ctx, op, "initial_value",
                    value ? global_initial_value(ctx, value) : attr_unit(ctx));
}

const BufferModel ml_global_buffers = {.traits = MODEL_IS_GLOBAL, .rewrite = rewrite_global};

static Value *emit_used_global(Unit *unit, const Op *user, const Type *tensor, Builder *builder) {
  const Attr *name = op_property(user, "global");
  if (op_parent(program_global(unit->program, user)) != symbol_table_around(user))
    fail_op(unit->ctx, DIAG_BUFFERIZE, user,
            "refers to a global in another module, which a buffer cannot");
  return emit_get_global(
      builder, name, buffer_type_for(unit->program, user->loc, tensor, BUFD_PLACE_CONSTANT, NULL));
}

static void rewrite_load(Unit *unit, Step *step, Builder *builder) {
  rewrite_to(unit, step, emit_used_global(unit, step->op, step->op->results->type, builder));
}

const BufferModel ml_global_load_buffers = {
    .traits = MODEL_NAMES_GLOBAL, .describe = step_load_global, .rewrite = rewrite_load};

static void rewrite_store(Unit *unit, Step *step, Builder *builder) {
  if (!store_finds_operand_in_place(step))
    emit_copy(builder, op_operand(step->op, 0),
              emit_used_global(unit, step->op, step->accesses->tensor->type, builder));
  op_erase(step->op);
}

const BufferModel ml_global_store_buffers = {.traits = MODEL_NAMES_GLOBAL | MODEL_STORES_GLOBAL |
                                                       MODEL_ASKS_FOR_COPY,
                                             .describe = step_store_global,
                                             .rewrite = rewrite_store};
