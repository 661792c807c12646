#include "core/dialects/buffer_models.h"

#include "core/bufferize/model.h"
#include "core/ir/report.h"

static void describe_constant(Unit *unit, Step *step) {
  tensor_from_outside(step_result(unit, step, 0), false);
}

static void rewrite_constant(Unit *unit, Step *step, Builder *builder) {
  const Type *type = step_result(unit, step, 0)->buffer_type;
  const Attr *elements = op_property(step->op, "value");
  if (!type_has_static_shape(type))
    fail_op(unit->ctx, DIAG_BUFFERIZE, step->op, "needs a static shape to become a global");
  OpState state;
  build_begin(builder, &state, "memref.get_global");
  state_set(&state, "name", emit_constant_global(unit, step->op, elements, type));
  state_add_result(&state, type);
  rewrite_to(unit, step, build_end(builder, &state)->results);
}

const BufferModel arith_constant_buffers = {.describe = describe_constant,
                                            .rewrite = rewrite_constant};

// The result is taken to be the same memory seen as other elements, as mlir-opt takes it.
static void describe_index_cast(Unit *unit, Step *step) {
  step_view(unit, step, 0, DEFINED_UNKNOWN);
}

static const Type *index_cast_type(Unit *unit, const Tensor *result) {
  return type_with_element(unit->ctx, access_buffer_type(result->sources), result->type->element);
}

const BufferModel arith_index_cast_buffers = {
    .describe = describe_index_cast, .result_type = index_cast_type, .becomes = "arith.index_cast"};

static void describe_select(Unit *unit, Step *step) {
  if (step_access(step, 0))
    fail_op(unit->ctx, DIAG_BUFFERIZE, step->op,
            "with a tensor for its condition was not bufferized: run convert-elementwise-to-linalg "
            "first");
  step_join(unit, step, 1);
  step_join(unit, step, 2);
}

const BufferModel arith_select_buffers = {
    .traits = MODEL_ANY_BUFFER, .describe = describe_select, .becomes = "arith.select"};
