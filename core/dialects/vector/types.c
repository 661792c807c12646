// Putting vector types together, and the checks on types that many vector ops share.
#include "core/dialects/vector/vector.h"

void vector_dims_add(Context *ctx, VectorDims *dims, int64_t size, bool scalable) {
  VEC_PUSH(&ctx->scratch, &dims->sizes, size);
  VEC_PUSH(&ctx->scratch, &dims->scalable, scalable);
}

void vector_dims_copy(Context *ctx, VectorDims *dims, const Type *vector, int64_t dim) {
  vector_dims_add(ctx, dims, vector->shape[dim], vector_dim_is_scalable(vector, dim));
}

void vector_dims_copy_from(Context *ctx, VectorDims *dims, const Type *vector, int64_t first) {
  for (int64_t dim = first; dim < vector->rank; dim++)
    vector_dims_copy(ctx, dims, vector, dim);
}

const Type *vector_dims_type(Context *ctx, const VectorDims *dims, const Type *element) {
  Type type = {.kind = TYPE_VECTOR,
               .rank = (int32_t)dims->sizes.count,
               .shape = dims->sizes.items,
               .scalable = dims->scalable.items,
               .element = element};
  return type_intern(ctx, &type);
}

const Type *vector_dims_type_or_scalar(Context *ctx, const VectorDims *dims, const Type *element) {
  return dims->sizes.count ? vector_dims_type(ctx, dims, element) : element;
}

uint32_t vector_scalable_count(const Type *vector) {
  uint32_t count = 0;
  for (int32_t dim = 0; dim < vector->rank; dim++)
    count += vector_dim_is_scalable(vector, dim);
  return count;
}

bool vector_same_sizes(const Type *a, const Type *b) {
  return a->rank == b->rank &&
         (a->rank == 0 || memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0);
}

int64_t vector_row_bits(const Type *type) {
  switch (type->kind) {
  case TYPE_VECTOR:
    return size_multiply(vector_row_bits(type->element),
                         type->rank ? type->shape[type->rank - 1] : 1);
  case TYPE_COMPLEX:
    return 2 * vector_row_bits(type->element);
  case TYPE_INDEX:
    return 64;
  default:
    return type->width;
  }
}

void vector_require_type(Context *ctx, const Op *op, const char *what, const Type *type,
                         const Type *expected) {
  REQUIRE(ctx, op, type == expected, "needs %s of type '%s', not '%s'", what,
          type_text(ctx, expected), type_text(ctx, type));
}

void vector_require_dims(Context *ctx, const Op *op, const char *what, const Type *vector) {
  REQUIRE(ctx, op, vector->rank > 0, "needs %s with at least one dimension, not '%s'", what,
          type_text(ctx, vector));
}

void vector_require_fixed(Context *ctx, const Op *op, const char *what, const Type *vector) {
  REQUIRE(ctx, op, !vector->scalable, "needs %s of fixed length, not '%s'", what,
          type_text(ctx, vector));
}
