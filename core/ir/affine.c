#include "core/ir/affine.h"

#include "core/ir/intern.h"
#include "core/support/number.h"

static bool same_expr(const void *item, const void *key) {
  const AffineExpr *a = item, *b = key;
  return a->kind == b->kind && a->value == b->value && a->lhs == b->lhs && a->rhs == b->rhs;
}

static bool is_constant(const AffineExpr *expr) {
  return expr->kind == AFFINE_CONSTANT;
}

static uint64_t magnitude(int64_t value) {
  return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

static bool is_multiple(const AffineExpr *expr, int64_t divisor) {
  return divisor != 0 && expr->factor % magnitude(divisor) == 0;
}

static uint64_t known_factor(const AffineExpr *expr) {
  const AffineExpr *lhs = expr->lhs, *rhs = expr->rhs;
  uint64_t product = 0;
  if (!lhs)
    return is_constant(expr) ? magnitude(expr->value) : 1;
  if (expr->kind == AFFINE_MUL)
    return __builtin_mul_overflow(lhs->factor, rhs->factor, &product) ? 1 : product;
  if (expr->kind == AFFINE_ADD || expr->kind == AFFINE_MOD)
    return greatest_common_divisor(lhs->factor, rhs->factor);
  return is_constant(rhs) && is_multiple(lhs, rhs->value) ? lhs->factor / rhs->factor : 1;
}

static const AffineExpr *intern_expr(Context *ctx, AffineExpr key) {
  uint64_t hash = hash_mix(hash_mix(0, key.kind), (uint64_t)key.value);
  hash = hash_pointer(hash_pointer(hash, key.lhs), key.rhs);
  const AffineExpr *known = hash_set_find(&ctx->affine_exprs, hash, same_expr, &key);
  if (known)
    return known;
  key.has_dims = key.kind == AFFINE_DIM || (key.lhs && (key.lhs->has_dims || key.rhs->has_dims));
  key.factor = known_factor(&key);
  deepen(ctx, &key.depth, DEPTH_OF(key.lhs));
  deepen(ctx, &key.depth, DEPTH_OF(key.rhs));
  AffineExpr *expr = arena_copy(&ctx->arena, &key, sizeof key);
  hash_set_add(&ctx->arena, &ctx->affine_exprs, hash, expr);
  return expr;
}

const AffineExpr *affine_constant(Context *ctx, int64_t value) {
  return intern_expr(ctx, (AffineExpr){.kind = AFFINE_CONSTANT, .value = value});
}

const AffineExpr *affine_dim(Context *ctx, uint32_t position) {
  return intern_expr(ctx, (AffineExpr){.kind = AFFINE_DIM, .value = position});
}

const AffineExpr *affine_symbol(Context *ctx, uint32_t position) {
  return intern_expr(ctx, (AffineExpr){.kind = AFFINE_SYMBOL, .value = position});
}

static bool apply(AffineKind kind, int64_t a, int64_t b, int64_t *result) {
  if (kind == AFFINE_ADD)
    return !__builtin_add_overflow(a, b, result);
  if (kind == AFFINE_MUL)
    return !__builtin_mul_overflow(a, b, result);
  if (b == 0 || (b < 0 && kind == AFFINE_MOD) || (a == INT64_MIN && b == -1))
    return false;
  int64_t quotient = a / b, remainder = a % b;
  bool negative = (remainder < 0) != (b < 0);
  if (kind == AFFINE_MOD)
    *result = remainder < 0 ? remainder + b : remainder;
  else if (kind == AFFINE_FLOORDIV)
    *result = quotient - (remainder && negative);
  else
    *result = quotient + (remainder && !negative);
  return true;
}

static bool ends_in_constant(const AffineExpr *expr, AffineKind kind) {
  return expr->kind == kind && is_constant(expr->rhs);
}

// Each fold_ function gives what its operands simplify to, or NULL.

static const AffineExpr *fold_quotient(Context *ctx, AffineKind kind, const AffineExpr *lhs,
                                       const AffineExpr *divisor) {
  int64_t coefficient = 0;
  if (ends_in_constant(lhs, AFFINE_MUL) && is_multiple(lhs->rhs, divisor->value) &&
      apply(kind, lhs->rhs->value, divisor->value, &coefficient))
    return affine_binary(ctx, AFFINE_MUL, lhs->lhs, affine_constant(ctx, coefficient));
  if (kind == AFFINE_FLOORDIV && lhs->kind == AFFINE_ADD &&
      (is_multiple(lhs->lhs, divisor->value) || is_multiple(lhs->rhs, divisor->value)))
    return affine_binary(ctx, AFFINE_ADD, affine_binary(ctx, kind, lhs->lhs, divisor),
                         affine_binary(ctx, kind, lhs->rhs, divisor));
  return NULL;
}

static const AffineExpr *fold_remainder(Context *ctx, const AffineExpr *lhs,
                                        const AffineExpr *divisor) {
  if (divisor->value < 1)
    return NULL;
  if (is_multiple(lhs, divisor->value))
    return affine_constant(ctx, 0);
  if (lhs->kind == AFFINE_ADD && is_multiple(lhs->lhs, divisor->value))
    return affine_binary(ctx, AFFINE_MOD, lhs->rhs, divisor);
  bool wraps =
      lhs->kind == AFFINE_ADD || (ends_in_constant(lhs, AFFINE_MOD) && lhs->rhs->value > 0);
  if (wraps && is_multiple(lhs->rhs, divisor->value))
    return affine_binary(ctx, AFFINE_MOD, lhs->lhs, divisor);
  return NULL;
}

static const AffineExpr *fold_constant(Context *ctx, AffineKind kind, const AffineExpr *lhs,
                                       const AffineExpr *rhs) {
  int64_t folded = 0;
  if (is_constant(lhs) && apply(kind, lhs->value, rhs->value, &folded))
    return affine_constant(ctx, folded);
  if (kind == AFFINE_MOD)
    return fold_remainder(ctx, lhs, rhs);
  if (kind == AFFINE_MUL && rhs->value == 0)
    return rhs;
  if (rhs->value == (kind == AFFINE_ADD ? 0 : 1))
    return lhs;
  if (kind > AFFINE_MUL)
    return fold_quotient(ctx, kind, lhs, rhs);
  if (ends_in_constant(lhs, kind) && apply(kind, lhs->rhs->value, rhs->value, &folded))
    return affine_binary(ctx, kind, lhs->lhs, affine_constant(ctx, folded));
  return NULL;
}

// Takes the constant factor out of a term.
static int64_t split_coefficient(const AffineExpr **term) {
  if (!ends_in_constant(*term, AFFINE_MUL))
    return 1;
  int64_t coefficient = (*term)->rhs->value;
  *term = (*term)->lhs;
  return coefficient;
}

static const AffineExpr *fold_like_terms(Context *ctx, const AffineExpr *lhs,
                                         const AffineExpr *rhs) {
  int64_t sum = 0;
  if (!apply(AFFINE_ADD, split_coefficient(&lhs), split_coefficient(&rhs), &sum) || lhs != rhs)
    return NULL;
  return affine_binary(ctx, AFFINE_MUL, lhs, affine_constant(ctx, sum));
}

// The `e floordiv q` of a term that is -(e floordiv q) * q, or NULL.
static const AffineExpr *subtracted_quotient(const AffineExpr *term) {
  int64_t coefficient = split_coefficient(&term);
  if (ends_in_constant(term, AFFINE_FLOORDIV))
    return term->rhs->value > 0 && coefficient == -term->rhs->value ? term : NULL;
  bool matches = coefficient == -1 && term->kind == AFFINE_MUL &&
                 term->lhs->kind == AFFINE_FLOORDIV && term->lhs->rhs == term->rhs;
  return matches ? term->lhs : NULL;
}

static const AffineExpr *fold_into_remainder(Context *ctx, const AffineExpr *lhs,
                                             const AffineExpr *rhs) {
  const AffineExpr *quotient = subtracted_quotient(rhs);
  if (!quotient)
    return NULL;
  const AffineExpr *remainder = affine_binary(ctx, AFFINE_MOD, quotient->lhs, quotient->rhs);
  if (lhs == quotient->lhs)
    return remainder;
  if (lhs->kind == AFFINE_ADD && lhs->rhs == quotient->lhs)
    return affine_binary(ctx, AFFINE_ADD, lhs->lhs, remainder);
  return NULL;
}

static bool belongs_on_the_right(const AffineExpr *expr, const AffineExpr *other) {
  if (is_constant(other))
    return false;
  return is_constant(expr) || (!expr->has_dims && other->has_dims);
}

static bool are_variables_out_of_order(const AffineExpr *lhs, const AffineExpr *rhs) {
  if (lhs->kind == AFFINE_DIM)
    return rhs->kind == AFFINE_DIM && lhs->value > rhs->value;
  return lhs->kind == AFFINE_SYMBOL && rhs->kind == AFFINE_SYMBOL && lhs->value > rhs->value;
}

const AffineExpr *affine_binary(Context *ctx, AffineKind kind, const AffineExpr *lhs,
                                const AffineExpr *rhs) {
  bool commutes = kind == AFFINE_ADD || kind == AFFINE_MUL;
  if (commutes && (belongs_on_the_right(lhs, rhs) || are_variables_out_of_order(lhs, rhs)))
    return affine_binary(ctx, kind, rhs, lhs);
  const AffineExpr *folded = is_constant(rhs) ? fold_constant(ctx, kind, lhs, rhs) : NULL;
  if (!folded && kind == AFFINE_ADD && !is_constant(rhs))
    folded = fold_like_terms(ctx, lhs, rhs);
  if (folded)
    return folded;
  if (commutes && !is_constant(rhs) && ends_in_constant(lhs, kind))
    return affine_binary(ctx, kind, affine_binary(ctx, kind, lhs->lhs, rhs), lhs->rhs);
  folded = kind == AFFINE_ADD ? fold_into_remainder(ctx, lhs, rhs) : NULL;
  return folded ? folded : intern_expr(ctx, (AffineExpr){.kind = kind, .lhs = lhs, .rhs = rhs});
}

bool affine_evaluate(const AffineExpr *expr, const int64_t *dims, const int64_t *symbols,
                     int64_t *value) {
  if (is_constant(expr)) {
    *value = expr->value;
    return true;
  }
  if (!expr->lhs) {
    const int64_t *inputs = expr->kind == AFFINE_DIM ? dims : symbols;
    *value = inputs ? inputs[expr->value] : DYNAMIC;
    return *value != DYNAMIC;
  }
  int64_t lhs = 0, rhs = 0;
  return affine_evaluate(expr->lhs, dims, symbols, &lhs) &&
         affine_evaluate(expr->rhs, dims, symbols, &rhs) && apply(expr->kind, lhs, rhs, value);
}

const Attr *affine_map(Context *ctx, uint32_t dims, uint32_t symbols,
                       const AffineExpr *const *results, uint32_t count) {
  return attr_intern(ctx, &(Attr){.kind = ATTR_AFFINE_MAP,
                                  .dims = dims,
                                  .symbols = symbols,
                                  .exprs = results,
                                  .count = count});
}

const Attr *affine_identity_map(Context *ctx, uint32_t dims) {
  const AffineExpr *room[8];
  AffineExprVec results = VEC_ON(room);
  for (uint32_t dim = 0; dim < dims; dim++)
    VEC_PUSH(&ctx->scratch, &results, affine_dim(ctx, dim));
  return affine_map(ctx, dims, 0, results.items, dims);
}

bool affine_map_is_identity(const Attr *map) {
  if (map->count != map->dims)
    return false;
  for (uint32_t i = 0; i < map->count; i++)
    if (map->exprs[i]->kind != AFFINE_DIM || map->exprs[i]->value != i)
      return false;
  return true;
}

bool affine_map_is_projected_permutation(Context *ctx, const Attr *map) {
  bool room[32] = {false};
  bool *seen = map->dims <= COUNT_OF(room) ? room : ARENA_ARRAY(&ctx->scratch, bool, map->dims);
  for (uint32_t i = 0; i < map->count; i++) {
    if (map->exprs[i]->kind != AFFINE_DIM || seen[map->exprs[i]->value])
      return false;
    seen[map->exprs[i]->value] = true;
  }
  return map->symbols == 0;
}

bool affine_map_is_permutation(Context *ctx, const Attr *map) {
  return map->count == map->dims && affine_map_is_projected_permutation(ctx, map);
}
