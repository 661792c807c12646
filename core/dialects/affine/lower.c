// Replaces an affine op by the scf, memref or vector op that does the same and takes any indices:
//
//   %v = affine.load %m[%i + 1]      %0 = affine.min affine_map<(d0) -> (d0 + 1)>(%i)
//                                    %v = memref.load %m[%0]
//
// affine.min and affine.max evaluate the maps, since they have no rule for their operands.
#include "core/buffers/emit.h"
#include "core/dialects/affine/affine.h"
#include "core/syntax/dense.h"

// Some results of a map, combined by `name`.
static Value *emit_results(Builder *builder, const Op *op, AppliedMap applied, Span results,
                           const char *name) {
  const Attr *map = applied.map;
  const AffineExpr *only = results.count == 1 ? map->exprs[results.first] : NULL;
  if (only && only->kind == AFFINE_CONSTANT)
    return emit_index(builder, only->value);
  if (only && (only->kind == AFFINE_DIM || only->kind == AFFINE_SYMBOL))
    return op_operand(op, applied.first + (uint32_t)only->value +
                              (only->kind == AFFINE_SYMBOL ? map->dims : 0));
  OpState state;
  build_begin(builder, &state, name);
  state_add_operands_of(&state, op, (Span){applied.first, (uint32_t)affine_input_count(map)});
  state_set(
      &state, "map",
      affine_map(builder->ctx, map->dims, map->symbols, map->exprs + results.first, results.count));
  state_add_result(&state, type_index(builder->ctx));
  return build_end(builder, &state)->results;
}

static Value *emit_result(Builder *builder, const Op *op, AppliedMap applied, uint32_t result) {
  return emit_results(builder, op, applied, (Span){result, 1}, "affine.min");
}

static const char *const bound_combiners[] = {"affine.max", "affine.min"};

static void extend_with_operands(OpState *state, const Op *op, uint32_t first, uint32_t end) {
  for (uint32_t i = first; i < end; i++)
    state_extend_group(state, op_operand(op, i));
}

static void begin_for(Builder *builder, OpState *state, const Op *op, const AppliedMap *maps) {
  for (size_t i = 0; i < COUNT_OF(bound_combiners); i++)
    state_add_operand(state, emit_results(builder, op, maps[i], (Span){0, maps[i].map->count},
                                          bound_combiners[i]));
  state_add_operand(state, emit_index(builder, op_property(op, "step")->value));
  state_add_operands_of(state, op, op_marked_operands(op, MARK_INIT));
}

static void begin_parallel(Builder *builder, OpState *state, const Op *op, const AppliedMap *maps) {
  static const char *const groups[] = {"lowerBoundsGroups", "upperBoundsGroups"};
  if (op->result_count)
    fail_op(builder->ctx, DIAG_PIPELINE, op,
            "would have a bound that is no valid symbol, and its reductions have no other form");
  const Attr *steps = op_property(op, "steps");
  for (size_t i = 0; i < COUNT_OF(groups); i++) {
    const Attr *const *sizes =
        dense_elements(builder->ctx, op_property(op, groups[i]), steps->count);
    state_add_group(state, NULL, 0);
    Span group = {0};
    for (uint32_t loop = 0; loop < steps->count; loop++) {
      group = (Span){group.first + group.count, (uint32_t)sizes[loop]->value};
      state_extend_group(state, emit_results(builder, op, maps[i], group, bound_combiners[i]));
    }
  }
  state_add_group(state, NULL, 0);
  for (uint32_t loop = 0; loop < steps->count; loop++) {
    if (steps->items[loop]->value < 1)
      fail_op(builder->ctx, DIAG_PIPELINE, op,
              "would have a bound that is no valid symbol, and no other loop takes a step below 1");
    state_extend_group(state, emit_index(builder, steps->items[loop]->value));
  }
  state_add_group(state, NULL, 0);
}

static void begin_if(Builder *builder, OpState *state, const Op *op, const AppliedMap *maps) {
  Value *zero = emit_index(builder, 0), *holds = NULL;
  for (uint32_t i = 0; i < maps->map->count; i++)
    holds = emit_and(builder, holds,
                     emit_compare(builder, maps->map->ints[i] ? CMP_EQ : CMP_SGE,
                                  emit_result(builder, op, *maps, i), zero));
  state_add_operand(state, holds ? holds : emit_bool(builder, true));
}

// Adds the operands from `first` to the end of the map's, with its results in place of those.
// Gives the position of the next operand.
static uint32_t extend_with_subscripted(Builder *builder, OpState *state, const Op *op,
                                        uint32_t first, AppliedMap applied) {
  // MLIR does not verify this of a transfer.
  if ((int64_t)applied.map->count != op_operand_type(op, applied.first - 1)->rank)
    fail_op(builder->ctx, DIAG_PIPELINE, op, "needs one subscript for each dimension of a buffer");
  extend_with_operands(state, op, first, applied.first);
  for (uint32_t i = 0; i < applied.map->count; i++)
    state_extend_group(state, emit_result(builder, op, applied, i));
  return applied.first + (uint32_t)affine_input_count(applied.map);
}

static void begin_access(Builder *builder, OpState *state, const Op *op, const AppliedMap *maps) {
  state_add_group(state, NULL, 0);
  extend_with_operands(state, op, extend_with_subscripted(builder, state, op, 0, *maps),
                       op->operand_count);
  state_set_all(state, dict_with(builder->ctx, op->properties, str("map"), NULL));
}

// memref.dma_start has the number of elements before the tag, and affine.dma_start after it.
static void begin_dma(Builder *builder, OpState *state, const Op *op, const AppliedMap *maps) {
  state_add_group(state, NULL, 0);
  uint32_t target = extend_with_subscripted(builder, state, op, 0, maps[0]);
  uint32_t tag = extend_with_subscripted(builder, state, op, target, maps[1]);
  uint32_t amount = maps[2].first + (uint32_t)affine_input_count(maps[2].map);
  state_extend_group(state, op_operand(op, amount));
  extend_with_subscripted(builder, state, op, tag, maps[2]);
  extend_with_operands(state, op, amount + 1, op->operand_count);
}

static const struct {
  const char *affine, *plain;
  void (*begin)(Builder *builder, OpState *state, const Op *op, const AppliedMap *maps);
} forms[] = {
    {"affine.for", "scf.for", begin_for},
    {"affine.parallel", "scf.parallel", begin_parallel},
    {"affine.if", "scf.if", begin_if},
    {"affine.load", "memref.load", begin_access},
    {"affine.store", "memref.store", begin_access},
    {"affine.vector_load", "vector.load", begin_access},
    {"affine.vector_store", "vector.store", begin_access},
    {"affine.prefetch", "memref.prefetch", begin_access},
    {"affine.dma_start", "memref.dma_start", begin_dma},
    {"affine.dma_wait", "memref.dma_wait", begin_access},
};

Op *affine_lower(Context *ctx, Op *op) {
  size_t form = 0;
  while (form < COUNT_OF(forms) && !op_is(op, forms[form].affine))
    form++;
  if (form == COUNT_OF(forms)) {
    op->info = op_info(ctx, str("affine.min")); // It was affine.apply.
    return op;
  }
  const OperandRule *rule = op->info->row->details;
  AppliedMap maps[MAX_APPLIED_MAPS];
  rule->list_maps(op, maps);
  Builder builder = builder_before(ctx, op);
  OpState state;
  build_begin(&builder, &state, forms[form].plain);
  forms[form].begin(&builder, &state, op, maps);
  for (uint32_t i = 0; i < op->result_count; i++)
    state_add_result(&state, op->results[i].type);
  for (uint32_t i = 0; i < op->region_count; i++) {
    state_add_region(&state, op->regions[i]);
    if (op_body(op, i))
      op_body(op, i)->last->info = op_info(ctx, str(state.info->row->terminator));
  }
  op->region_count = 0;
  Op *plain = build_end(&builder, &state);
  op_replace(op, plain);
  return plain;
}
