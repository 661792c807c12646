#include "core/passes/results/formula.h"

#include "core/buffers/emit.h"

struct Formula {
  const OpInfo *info; // NULL for an argument.
  const Attr *properties;
  const Type *type;
  const Formula *operands[FORMULA_MAX_OPERANDS];
  uint32_t operand_count, argument;
  int32_t dim;
  const Attr *attributes;

  uint32_t weight; // Its size as a tree.
};

static bool same_formula(const void *item, const void *key) {
  const Formula *a = item, *b = key;
  return a->info == b->info && a->properties == b->properties && a->attributes == b->attributes &&
         a->type == b->type && a->argument == b->argument && a->dim == b->dim &&
         memcmp(a->operands, b->operands, sizeof a->operands) == 0;
}

static const Formula *intern(Formulas *formulas, Formula wanted) {
  uint64_t hash =
      hash_pointer(hash_mix(wanted.argument, (uint64_t)wanted.dim << 32), wanted.attributes);
  hash =
      hash_pointer(hash_pointer(hash_pointer(hash, wanted.info), wanted.properties), wanted.type);
  wanted.weight = 1;
  for (uint32_t i = 0; i < wanted.operand_count; i++) {
    if (!wanted.operands[i])
      return NULL;
    wanted.weight += wanted.operands[i]->weight;
    hash = hash_pointer(hash, wanted.operands[i]);
  }
  if (wanted.weight > FORMULA_MAX_WEIGHT)
    return NULL;
  Formula *formula = hash_set_find(&formulas->known, hash, same_formula, &wanted);
  if (!formula) {
    formula = arena_copy(&formulas->ctx->scratch, &wanted, sizeof wanted);
    hash_set_add(&formulas->ctx->scratch, &formulas->known, hash, formula);
  }
  return formula;
}

const Formula *formula_argument(Formulas *formulas, uint32_t argument, int32_t dim) {
  return intern(formulas, (Formula){.argument = argument, .dim = dim});
}

const Formula *formula_index(Formulas *formulas, int64_t constant) {
  Context *ctx = formulas->ctx;
  return intern(formulas, (Formula){op_info(ctx, str("arith.constant")),
                                    dict_with(ctx, NULL, str("value"), attr_index(ctx, constant)),
                                    type_index(ctx)});
}

static const Formula *binary(Formulas *formulas, const char *name, const Formula *a,
                             const Formula *b) {
  Context *ctx = formulas->ctx;
  return intern(formulas, (Formula){op_info(ctx, str(name)), NULL, type_index(ctx), {a, b}, 2});
}

const Formula *formula_product(Formulas *formulas, const Formula *a, const Formula *b) {
  return binary(formulas, "arith.muli", a, b);
}

// A caller's values need not be valid operands of an affine.apply, so it becomes arithmetic.
static const Formula *of_affine(Formulas *formulas, const AffineExpr *expr, uint32_t dims,
                                const Formula *const *operands, uint32_t *budget) {
  if (*budget == 0)
    return NULL;
  --*budget;
  if (expr->kind == AFFINE_CONSTANT)
    return formula_index(formulas, expr->value);
  if (expr->kind == AFFINE_DIM || expr->kind == AFFINE_SYMBOL)
    return operands[expr->value + (expr->kind == AFFINE_SYMBOL ? dims : 0)];
  const Formula *a = of_affine(formulas, expr->lhs, dims, operands, budget);
  const Formula *b = of_affine(formulas, expr->rhs, dims, operands, budget);
  static const char *const names[] = {[AFFINE_ADD] = "arith.addi",
                                      [AFFINE_MUL] = "arith.muli",
                                      [AFFINE_MOD] = "arith.floordivsi",
                                      [AFFINE_FLOORDIV] = "arith.floordivsi",
                                      [AFFINE_CEILDIV] = "arith.ceildivsi"};
  const Formula *result = binary(formulas, names[expr->kind], a, b);
  return expr->kind == AFFINE_MOD
             ? binary(formulas, "arith.subi", a, formula_product(formulas, result, b))
             : result;
}

const Formula *formula_of_op(Formulas *formulas, const Op *op, const Formula *const *operands) {
  if (op_is(op, "affine.apply")) {
    const Attr *map = op_property(op, "map");
    return of_affine(formulas, map->exprs[0], map->dims, operands, &(uint32_t){FORMULA_MAX_WEIGHT});
  }
  Formula wanted = {op->info, op->properties, op->results[0].type,
                    .operand_count = op->operand_count, .attributes = op->attributes};
  memcpy(wanted.operands, operands, op->operand_count * sizeof *operands);
  return intern(formulas, wanted);
}

const Formula *formula_at_call(Formulas *formulas, const Formula *formula, const Op *call,
                               FormulaLookup *lookup, void *data) {
  if (!formula)
    return NULL;
  if (!formula->info)
    return lookup(data, op_operand(call, formula->argument), formula->dim);
  Formula wanted = *formula;
  for (uint32_t i = 0; i < wanted.operand_count; i++)
    wanted.operands[i] = formula_at_call(formulas, wanted.operands[i], call, lookup, data);
  return intern(formulas, wanted);
}

Value *formula_emit(Builder *builder, const Formula *formula, const Op *call, PtrMap *emitted) {
  Value *value = ptr_map_get(emitted, formula);
  if (value)
    return value;
  if (formula->info) {
    OpState state;
    state_init(&state, builder->ctx, formula->info, builder->loc);
    state_add_group(&state, NULL, 0);
    for (uint32_t i = 0; i < formula->operand_count; i++)
      state_extend_group(&state, formula_emit(builder, formula->operands[i], call, emitted));
    state_set_all(&state, formula->attributes);
    state_set_all(&state, formula->properties);
    state_add_result(&state, formula->type);
    value = build_end(builder, &state)->results;
  } else {
    value = op_operand(call, formula->argument);
    if (formula->dim != FORMULA_ITSELF)
      value = emit_index_value(builder, emit_size(builder, value, formula->dim));
  }
  *ptr_map_slot(&builder->ctx->scratch, emitted, formula) = value;
  return value;
}
