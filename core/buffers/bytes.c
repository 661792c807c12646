#include "core/buffers/bytes.h"

#include "core/ir/layout.h"

static int64_t product(int64_t a, int64_t b) {
  int64_t result = 0;
  if (a < 0 || b < 0)
    return BYTES_UNKNOWN;
  return __builtin_mul_overflow(a, b, &result) ? INT64_MAX : result;
}

static int64_t next_power_of_two(int64_t value) {
  int64_t power = 1;
  while (power < value && power <= INT64_MAX / 2)
    power *= 2;
  return power;
}

static int64_t element_size(const Type *type) {
  switch (type->kind) {
  case TYPE_INDEX:
    return 8;
  case TYPE_INTEGER:
  case TYPE_FLOAT:
    return next_power_of_two((type->width + 7) / 8);
  case TYPE_COMPLEX:
    return product(2, element_size(type->element));
  case TYPE_VECTOR: {
    int64_t bytes = type->scalable ? BYTES_UNKNOWN : element_size(type->element);
    for (int32_t dim = 0; dim < type->rank; dim++)
      bytes = product(bytes, dim + 1 < type->rank ? type->shape[dim]
                                                  : next_power_of_two(type->shape[dim]));
    return bytes;
  }
  default:
    return BYTES_UNKNOWN;
  }
}

int64_t element_alignment(const Type *element) {
  if (element->kind != TYPE_VECTOR || !element->rank)
    return element_size(element);
  return next_power_of_two(
      product(element_size(element->element), element->shape[element->rank - 1]));
}

int64_t buffer_content_bytes(const Type *type) {
  if (!type_is_memref(type) || type->rank == UNRANKED)
    return BYTES_UNKNOWN;
  int64_t bytes = element_size(type->element);
  for (int32_t dim = 0; dim < type->rank; dim++)
    bytes = product(bytes, type->shape[dim]);
  return bytes;
}

int64_t buffer_type_bytes(Context *ctx, const Type *type) {
  int64_t content = buffer_content_bytes(type);
  if (content <= 0 || !type->layout)
    return content;
  const Attr *layout = memref_strides(ctx, type);
  if (!layout || layout->value < 0)
    return BYTES_UNKNOWN;
  int64_t extent = bytes_add(layout->value, 1);
  for (int32_t dim = 0; dim < type->rank; dim++) {
    if (layout->ints[dim] < 0)
      return BYTES_UNKNOWN;
    extent = bytes_add(extent, product(type->shape[dim] - 1, layout->ints[dim]));
  }
  return product(extent, element_size(type->element));
}
