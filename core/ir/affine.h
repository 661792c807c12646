// Affine expressions, interned like types. Maps and sets of them are attributes.
#ifndef BUFD_CORE_IR_AFFINE_H
#define BUFD_CORE_IR_AFFINE_H

#include "core/ir/context.h"

typedef enum AffineKind {
  AFFINE_CONSTANT,
  AFFINE_DIM,
  AFFINE_SYMBOL,
  AFFINE_ADD,
  AFFINE_MUL,
  AFFINE_MOD,
  AFFINE_FLOORDIV,
  AFFINE_CEILDIV,
} AffineKind;

typedef struct AffineExpr {
  AffineKind kind;
  uint32_t depth;
  bool has_dims;
  int64_t value;   // The constant, or the position of the dimension or symbol.
  uint64_t factor; // Every value of the expression is a multiple of it.
  const struct AffineExpr *lhs, *rhs;
} AffineExpr;

typedef VEC(const AffineExpr *) AffineExprVec;

const AffineExpr *affine_constant(Context *ctx, int64_t value);
const AffineExpr *affine_dim(Context *ctx, uint32_t position);
const AffineExpr *affine_symbol(Context *ctx, uint32_t position);

// Folds constants, identities, like terms and exact divisions, as mlir-opt does, and puts the
// constant or symbolic operand of a sum or product on the right. A difference is a sum with a
// product by -1.
const AffineExpr *affine_binary(Context *ctx, AffineKind kind, const AffineExpr *lhs,
                                const AffineExpr *rhs);

// False when it needs a value that is DYNAMIC or in a NULL array, overflows, or divides by zero,
// or takes a remainder by a negative number.
bool affine_evaluate(const AffineExpr *expr, const int64_t *dims, const int64_t *symbols,
                     int64_t *value);

const Attr *affine_map(Context *ctx, uint32_t dims, uint32_t symbols,
                       const AffineExpr *const *results, uint32_t count);
const Attr *affine_identity_map(Context *ctx, uint32_t dims);
bool affine_map_is_identity(const Attr *map);

// No symbols, and each result is a different dimension.
bool affine_map_is_projected_permutation(Context *ctx, const Attr *map);
bool affine_map_is_permutation(Context *ctx, const Attr *map);

#endif
