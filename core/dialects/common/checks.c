#include "core/dialects/common/checks.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"

#include <assert.h>

TypeRun operands_from(const Op *op, uint32_t first, const char *noun) {
  uint32_t count = op->operand_count - first;
  return (TypeRun){noun, count, .operands = count ? op->operands + first : NULL};
}

TypeRun arguments_from(const Block *block, uint32_t first, const char *noun) {
  uint32_t count = block->arguments.count - first;
  return (TypeRun){noun, count, .arguments = count ? block->arguments.items + first : NULL};
}

TypeRun results_of(const Op *op, const char *noun) {
  return (TypeRun){noun, op->result_count, .results = op->results};
}

TypeRun listed_types(Types types, const char *noun) {
  return (TypeRun){noun, types.count, .types = types.items};
}

static const Type *type_at(const TypeRun *run, uint32_t index) {
  if (run->operands)
    return run->operands[index].value->type;
  if (run->results)
    return run->results[index].type;
  assert(run->arguments || run->types);
  return run->arguments ? run->arguments[index]->type : run->types[index];
}

void require_same_types(Context *ctx, const Op *op, TypeRun actual, TypeRun expected) {
  REQUIRE(ctx, op, actual.count == expected.count, "has %u %s%s for %u %s%s", actual.count,
          actual.noun, plural(actual.count), expected.count, expected.noun, plural(expected.count));
  for (uint32_t i = 0; i < actual.count; i++) {
    const Type *has = type_at(&actual, i), *wanted = type_at(&expected, i);
    REQUIRE(ctx, op, has == wanted, "%s #%u has type '%s', but %s #%u has type '%s'", actual.noun,
            i, type_text(ctx, has), expected.noun, i, type_text(ctx, wanted));
  }
}

void require_no_arguments(Context *ctx, const Op *op) {
  for (uint32_t i = 0; i < op->region_count; i++)
    REQUIRE(ctx, op, !op_body(op, i) || op_body(op, i)->arguments.count == 0,
            "region #%u takes no arguments", i);
}

void require_call_types(Context *ctx, const Op *op, uint32_t first, const Type *callee) {
  require_same_types(ctx, op, operands_from(op, first, "argument"),
                     listed_types(callee->inputs, "callee argument"));
  require_same_types(ctx, op, results_of(op, "result"),
                     listed_types(callee->results, "callee result"));
}
