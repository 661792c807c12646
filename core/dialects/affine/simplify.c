#include "core/dialects/simplifiers.h"

#include "core/ir/signature.h"

// The least or the greatest result of a map, if the operands from `first` make them all constant.
static bool evaluate(Context *ctx, const Op *op, const Attr *map, uint32_t first, bool least,
                     int64_t *result) {
  uint32_t count = map->dims + map->symbols;
  int64_t *inputs = ARENA_ARRAY(&ctx->scratch, int64_t, count);
  for (uint32_t i = 0; i < count; i++)
    if (!value_constant_int(op_operand(op, first + i), &inputs[i]))
      inputs[i] = DYNAMIC;
  for (uint32_t i = 0; i < map->count; i++) {
    int64_t value = 0;
    if (!affine_evaluate(map->exprs[i], inputs, inputs + map->dims, &value))
      return false;
    if (i == 0 || (value < *result) == least)
      *result = value;
  }
  return map->count > 0;
}

static bool fold_map(Rewriter *rewriter, Op *op, bool least) {
  const Attr *map = op_property(op, "map");
  int64_t value = 0;
  if (evaluate(rewriter->ctx, op, map, 0, least, &value))
    return rewrite_replace(rewriter, op, integer_constant(rewriter, op, op->results->type, value));
  const AffineExpr *only = map->count == 1 ? map->exprs[0] : NULL;
  if (!only || (only->kind != AFFINE_DIM && only->kind != AFFINE_SYMBOL))
    return false;
  uint32_t operand = (uint32_t)only->value + (only->kind == AFFINE_SYMBOL ? map->dims : 0);
  return rewrite_replace(rewriter, op, op_operand(op, operand));
}

// Also for affine.apply, whose map has one result.
bool affine_simplify_min(Rewriter *rewriter, Op *op) {
  return fold_map(rewriter, op, true);
}

bool affine_simplify_max(Rewriter *rewriter, Op *op) {
  return fold_map(rewriter, op, false);
}

bool affine_simplify_for(Rewriter *rewriter, Op *op) {
  int64_t lower = 0, upper = 0;
  if (evaluate(rewriter->ctx, op, op_property(op, "lowerBoundMap"), 0, false, &lower) &&
      evaluate(rewriter->ctx, op, op_property(op, "upperBoundMap"),
               op_operand_group(op, "upperBoundOperands").first, true, &upper)) {
    if (lower >= upper)
      return skip_loop(rewriter, op);
    if ((uint64_t)upper - (uint64_t)lower <= (uint64_t)op_property(op, "step")->value)
      return inline_loop(rewriter, op,
                         integer_constant(rewriter, op, type_index(rewriter->ctx), lower));
  }
  return forward_loop_invariants(rewriter, op);
}
