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
  const Attr *symbol = emit_constant_global(unit, step->op, elements, type);
  rewrite_to(unit, step, emit_get_global(builder, symbol, type));
}

const BufferModel arith_constant_buffers = {.describe = describe_constant,
                                            .rewrite = rewrite_constant};
