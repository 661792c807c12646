#include "core/dialects/dialects.h"
#include "core/ir/report.h"

static void verify_module(Context *ctx, const Op *op) {
  REQUIRE(ctx, op, op_body(op, 0)->arguments.count == 0, "takes no block arguments");
  for (uint32_t i = 0; op->attributes && i < op->attributes->count; i++) {
    Str name = op->attributes->entries[i].name;
    REQUIRE(ctx, op, memchr(name.data, '.', name.length), "attribute '%.*s' needs a dialect prefix",
            STR_ARG(name));
  }
}

static void verify_conversion_cast(Context *ctx, const Op *op) {
  REQUIRE(ctx, op, op->result_count > 0, "needs at least one result");
}

static const OpRow rows[] = {
    {"builtin.module", .properties = "sym_name:name?, sym_visibility:string?",
     .regions = "bodyRegion", .format = "(? $sym_name )? attr-dict-keyword $bodyRegion",
     .traits = OP_ISOLATED | OP_SYMBOL | OP_SYMBOL_TABLE | OP_SINGLE_BLOCK | OP_NO_TERMINATOR |
               OP_GRAPH_REGIONS | OP_AFFINE_SCOPE,
     .default_dialect = "builtin", .verify = verify_module},
    {"builtin.unrealized_conversion_cast", .operands = "inputs:any* exposed",
     .results = "outputs:any*",
     .format = "(? $inputs : type($inputs) )? to type($outputs) attr-dict", .traits = OP_PURE,
     .verify = verify_conversion_cast},
};

const Dialect builtin_dialect = {"builtin", rows, COUNT_OF(rows)};
