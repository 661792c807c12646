#include "core/dialects/buffer_models.h"
#include "core/dialects/dialects.h"
#include "core/ir/report.h"

// Any dialect may define a kind of poison.
static void verify_poison(Context *ctx, const Op *op) {
  REQUIRE(ctx, op, op_property(op, "value")->kind == ATTR_DIALECT, "needs a poison attribute");
}

static const OpRow rows[] = {
    {"ub.poison", .results = "result:any", .properties = "value:any=#ub.poison",
     .format = "attr-dict (? _ < $value > )? : type($result)", .traits = OP_PURE | OP_CONSTANT,
     .verify = verify_poison, .buffers = &ub_poison_buffers},
    {"ub.unreachable", .format = "attr-dict", .traits = OP_TERMINATOR},
};

const Dialect ub_dialect = {"ub", rows, COUNT_OF(rows)};
