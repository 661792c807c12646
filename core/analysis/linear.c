#include "core/analysis/linear.h"

#include "core/ir/affine.h"

enum { EXPRESSION_DEPTH = 8 };

static const Linear not_linear = {DYNAMIC};

Linear linear_add(Linear a, const Linear *b, int64_t factor) {
  if (b->constant == DYNAMIC || factor == DYNAMIC)
    return not_linear;
  a.constant = size_add(a.constant, size_multiply(b->constant, factor));
  a.birth = a.birth > b->birth ? a.birth : b->birth;
  for (uint32_t i = 0; i < b->count; i++) {
    uint32_t at = 0;
    while (at < a.count && a.terms[at].name != b->terms[i].name)
      at++;
    int64_t sum =
        size_add(at < a.count ? a.terms[at].factor : 0, size_multiply(b->terms[i].factor, factor));
    if (at == LINEAR_TERMS || sum == DYNAMIC)
      return not_linear;
    a.count += at == a.count;
    a.terms[at].name = b->terms[i].name;
    a.terms[at].factor = sum;
    if (sum == 0)
      a.terms[at] = a.terms[--a.count];
  }
  return a;
}

int64_t linear_difference(const Linear *a, const Linear *b, Position stable) {
  if (!linear_same_terms(a, b) || (a->count && (a->birth > stable || b->birth > stable)))
    return DYNAMIC;
  return size_add(a->constant, size_multiply(b->constant, -1));
}

bool linear_same_terms(const Linear *a, const Linear *b) {
  uint32_t shared = 0;
  for (uint32_t i = 0; i < a->count; i++)
    for (uint32_t j = 0; j < b->count; j++)
      shared += a->terms[i].name == b->terms[j].name && a->terms[i].factor == b->terms[j].factor;
  return shared == a->count && shared == b->count;
}

uint64_t linear_hash_terms(const Linear *linear) {
  uint64_t hash = 0;
  for (uint32_t i = 0; i < linear->count; i++)
    hash += hash_mix(hash_pointer(0, linear->terms[i].name), (uint64_t)linear->terms[i].factor);
  return hash;
}

static Linear sum(Linear a, Linear b) {
  return linear_add(a, &b, 1);
}

static Linear difference(Linear a, Linear b) {
  return linear_add(a, &b, -1);
}

static Linear product(Linear a, Linear b) {
  if (a.count && b.count)
    return not_linear;
  return a.count ? linear_add((Linear){0}, &a, b.constant)
                 : linear_add((Linear){0}, &b, a.constant);
}

static Linear of_expression(const Op *op, const AffineExpr *expr, LinearOperand *operand,
                            void *data) {
  if (expr->kind == AFFINE_CONSTANT)
    return (Linear){expr->value};
  if (expr->kind == AFFINE_DIM || expr->kind == AFFINE_SYMBOL) {
    uint32_t first = expr->kind == AFFINE_DIM ? 0 : op_property(op, "map")->dims;
    return operand(data, op_operand(op, first + (uint32_t)expr->value));
  }
  if (expr->depth > EXPRESSION_DEPTH || (expr->kind != AFFINE_ADD && expr->kind != AFFINE_MUL))
    return not_linear;
  Linear lhs = of_expression(op, expr->lhs, operand, data);
  Linear rhs = of_expression(op, expr->rhs, operand, data);
  return expr->kind == AFFINE_ADD ? sum(lhs, rhs) : product(lhs, rhs);
}

Linear linear_of_op(const Op *op, LinearOperand *operand, void *data) {
  static const struct {
    const char *name;
    Linear (*combine)(Linear, Linear);
  } binary[] = {{"arith.addi", sum}, {"arith.subi", difference}, {"arith.muli", product},
                {"index.add", sum},  {"index.sub", difference},  {"index.mul", product}};
  if (op_is(op, "affine.apply"))
    return of_expression(op, op_property(op, "map")->exprs[0], operand, data);
  for (size_t i = 0; i < COUNT_OF(binary); i++)
    if (op_is(op, binary[i].name)) {
      Linear lhs = operand(data, op_operand(op, 0));
      return binary[i].combine(lhs, operand(data, op_operand(op, 1)));
    }
  return not_linear;
}
