#include "core/ir/affine.h"

#include "core/ir/intern.h"

static bool same_expr(const void *item, const void *key) {
  const AffineExpr *a = item, *b = key;
  return a->kind == b->kind && a->value == b->value && a->lhs == b->lhs && a->rhs == b->rhs;
}

static const AffineExpr *intern_expr(Context *ctx, AffineExpr key) {
  uint64_t hash = hash_mix(hash_mix(0, key.kind), (uint64_t)key.value);
  hash = hash_pointer(hash_pointer(hash, key.lhs), key.rhs);
  const AffineExpr *known = hash_set_find(&ctx->affine_exprs, hash, same_expr, &key);
  if (known)
    return known;
  key.has_dims = key.kind == AFFINE_DIM || (key.lhs && (key.lhs->has_dims || key.rhs->has_dims));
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
  if (b < 1)
    return false;
  int64_t quotient = a / b, remainder = a % b;
  if (kind == AFFINE_MOD)
    *result = remainder < 0 ? remainder + b : remainder;
  else
    *result = kind == AFFINE_FLOORDIV ? quotient - (remainder < 0) : quotient + (remainder > 0);
  return true;
}

static bool is_constant(const AffineExpr *expr) {
  return expr->kind == AFFINE_CONSTANT;
}

static bool ends_in_constant(const AffineExpr *expr, AffineKind kind) {
  return expr->kind == kind && is_constant(expr->rhs);
}

// What `lhs kind constant` folds to, or NULL.
static const AffineExpr *fold_constant(Context *ctx, AffineKind kind, const AffineExpr *lhs,
                                       int64_t constant) {
  int64_t folded = 0;
  if (is_constant(lhs) && apply(kind, lhs->value, constant, &folded))
    return affine_constant(ctx, folded);
  if ((kind == AFFINE_MUL && constant == 0) || (kind == AFFINE_MOD && constant == 1))
    return affine_constant(ctx, 0);
  if (constant == (kind == AFFINE_ADD ? 0 : 1))
    return lhs;
  if (kind <= AFFINE_MUL && ends_in_constant(lhs, kind) &&
      apply(kind, lhs->rhs->value, constant, &folded))
    return affine_binary(ctx, kind, lhs->lhs, affine_constant(ctx, folded));
  return NULL;
}

const AffineExpr *affine_binary(Context *ctx, AffineKind kind, const AffineExpr *lhs,
                                const AffineExpr *rhs) {
  bool commutes = kind == AFFINE_ADD || kind == AFFINE_MUL;
  if (commutes && !is_constant(rhs) && (is_constant(lhs) || (!lhs->has_dims && rhs->has_dims)))
    return affine_binary(ctx, kind, rhs, lhs);
  const AffineExpr *folded = is_constant(rhs) ? fold_constant(ctx, kind, lhs, rhs->value) : NULL;
  if (folded)
    return folded;
  if (commutes && !is_constant(rhs) && ends_in_constant(lhs, kind))
    return affine_binary(ctx, kind, affine_binary(ctx, kind, lhs->lhs, rhs), lhs->rhs);
  return intern_expr(ctx, (AffineExpr){.kind = kind, .lhs = lhs, .rhs = rhs});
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

bool affine_uses_dim(const AffineExpr *expr, uint32_t position) {
  if (!expr->has_dims)
    return false;
  if (expr->kind == AFFINE_DIM)
    return expr->value == position;
  return affine_uses_dim(expr->lhs, position) || affine_uses_dim(expr->rhs, position);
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
