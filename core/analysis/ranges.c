#include "core/analysis/ranges.h"

#include "core/buffers/bytes.h"
#include "core/ir/affine.h"
#include "core/ir/signature.h"

int64_t index_constant(Index index) {
  int64_t constant = index.constant;
  return !index.value || value_constant_int(index.value, &constant) ? constant : DYNAMIC;
}

static Index affine_bound(const Op *loop, const char *name) {
  const Attr *map = op_property(loop, name);
  int64_t bound = 0;
  return (Index){map->count == 1 && affine_evaluate(map->exprs[0], NULL, NULL, &bound) ? bound
                                                                                       : DYNAMIC};
}

static const Index *forall_indices(Context *ctx, const Op *loop, const char *values,
                                   const char *statics) {
  return mixed_indices(ctx, loop, op_operand_group(loop, values), op_property(loop, statics));
}

LoopRangeVec loop_ranges(Context *ctx, const Op *loop) {
  const OpRow *row = loop->info->row;
  LoopRangeVec ranges = {0};
  if (op_is(loop, "affine.for")) {
    VEC_PUSH(&ctx->scratch, &ranges,
             (LoopRange){affine_bound(loop, "lowerBoundMap"),
                         affine_bound(loop, "upperBoundMap"),
                         {op_property(loop, "step")->value}});
  } else if (op_is(loop, "scf.forall")) {
    const Index *lower = forall_indices(ctx, loop, "dynamicLowerBound", "staticLowerBound");
    const Index *upper = forall_indices(ctx, loop, "dynamicUpperBound", "staticUpperBound");
    const Index *steps = forall_indices(ctx, loop, "dynamicStep", "staticStep");
    for (uint32_t i = 0; i < op_property(loop, "staticStep")->count; i++)
      VEC_PUSH(&ctx->scratch, &ranges, (LoopRange){lower[i], upper[i], steps[i]});
  } else if (op_is(loop, "scf.for") || op_is(loop, "scf.parallel")) {
    uint32_t count = (loop->operand_count - loop->result_count) / 3;
    for (uint32_t i = 0; i < count; i++)
      VEC_PUSH(&ctx->scratch, &ranges,
               (LoopRange){{DYNAMIC, op_operand(loop, i)},
                           {DYNAMIC, op_operand(loop, count + i)},
                           {DYNAMIC, op_operand(loop, 2 * count + i)}});
  } else if (row->step && op_body(loop, 0)->arguments.count > loop->result_count) {
    LoopRange range = {{DYNAMIC, op_named_operand(loop, row->lower_bound)},
                       {DYNAMIC, op_named_operand(loop, row->upper_bound)},
                       {DYNAMIC, op_named_operand(loop, row->step)}};
    if (range.lower.value && range.upper.value && range.step.value)
      VEC_PUSH(&ctx->scratch, &ranges, range);
  }
  return ranges;
}

// A negative bound is large in a loop that compares without signs, so it is not known.
int64_t loop_trip_count(Context *ctx, const Op *loop) {
  LoopRangeVec ranges = loop_ranges(ctx, loop);
  int64_t trips = ranges.count ? 1 : DYNAMIC;
  for (uint32_t i = 0; i < ranges.count; i++) {
    int64_t lower = index_constant(ranges.items[i].lower);
    int64_t upper = index_constant(ranges.items[i].upper);
    int64_t step = index_constant(ranges.items[i].step);
    if (lower < 0 || upper < 0 || step <= 0)
      return DYNAMIC;
    trips = bytes_multiply(trips, upper > lower ? (upper - lower - 1) / step + 1 : 0);
  }
  return trips;
}
