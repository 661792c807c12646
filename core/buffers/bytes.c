#include "core/buffers/bytes.h"

#include "core/ir/layout.h"

enum { WORD_BITS = 64, WIDEST_INTEGER_ALIGNMENT = 16 };

typedef struct Element {
  int64_t bytes, alignment;
} Element;

int64_t bytes_multiply(int64_t a, int64_t b) {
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

static int64_t whole_bytes(int64_t bits) {
  return bits == INT64_MAX ? bits : bytes_align(bits, 8) / 8;
}

// A float or a vector is aligned to its own size, unless an entry has exactly its width.
static Element aligned_bits(const DataLayout *layout, LayoutKind kind, int64_t bits) {
  int64_t alignment = data_layout_bits(layout, kind, bits, 0) / 8;
  alignment = alignment ? alignment : next_power_of_two(whole_bytes(bits));
  return (Element){bytes_align(whole_bytes(bits), alignment), alignment};
}

// An integer is aligned as the next one that the layout has, or else as the widest. Every layout
// has the powers of two up to a word.
static Element integer_of(const DataLayout *layout, int64_t bits) {
  int64_t natural = next_power_of_two(whole_bytes(bits));
  LayoutEntry next = {LAYOUT_INTEGER, bits <= WORD_BITS ? 8 * natural : INT64_MAX}, widest = {0};
  for (uint32_t i = 0; i < layout->entries.count; i++) {
    LayoutEntry entry = layout->entries.items[i];
    if (entry.kind == LAYOUT_INTEGER && bits <= entry.key && entry.key <= next.key)
      next = entry;
    if (entry.kind == LAYOUT_INTEGER && entry.key > widest.key)
      widest = entry;
  }
  int64_t alignment = next.bits           ? next.bits / 8
                      : bits <= WORD_BITS ? natural
                                          : bytes_max(widest.bits / 8, WIDEST_INTEGER_ALIGNMENT);
  return (Element){bytes_align(whole_bytes(bits), alignment), alignment};
}

static int64_t index_bits(const DataLayout *layout) {
  return data_layout_bits(layout, LAYOUT_INDEX, 0, WORD_BITS);
}

// The last dimension is an LLVM vector, whose elements are packed bit by bit. The others are
// arrays.
static Element vector_of(const DataLayout *layout, const Type *type) {
  int64_t width = type->element->kind == TYPE_INDEX ? index_bits(layout) : type->element->width;
  if (type->scalable || !width)
    return (Element){BYTES_UNKNOWN};
  Element row = aligned_bits(layout, LAYOUT_VECTOR,
                             bytes_multiply(width, type->rank ? type->shape[type->rank - 1] : 1));
  for (int32_t dim = 0; dim + 1 < type->rank; dim++)
    row.bytes = bytes_multiply(row.bytes, type->shape[dim]);
  return row;
}

// Two pointers, an offset, and a size and a stride for each dimension; or a rank and a pointer.
static Element descriptor_of(const DataLayout *layout, const Type *type) {
  const Attr *space = type->rank == UNRANKED ? NULL : type->memory_space;
  if (space && !attr_is(space, ATTR_INTEGER))
    return (Element){BYTES_UNKNOWN};
  int64_t pointer_bits = data_layout_bits(layout, LAYOUT_POINTER, space ? space->value : 0,
                                          data_layout_bits(layout, LAYOUT_POINTER, 0, WORD_BITS));
  int64_t pointer_alignment =
      data_layout_bits(layout, LAYOUT_POINTER_ALIGNMENT, space ? space->value : 0,
                       data_layout_bits(layout, LAYOUT_POINTER_ALIGNMENT, 0, 0));
  int64_t pointer = next_power_of_two(whole_bytes(bytes_max(pointer_bits, pointer_alignment)));
  Element index = integer_of(layout, index_bits(layout));
  int64_t alignment = bytes_max(pointer, index.alignment);
  int64_t pointers = bytes_align(type->rank == UNRANKED ? pointer : 2 * pointer, alignment);
  int64_t indices = index.bytes * (type->rank == UNRANKED ? 1 : 1 + 2 * (int64_t)type->rank);
  return (Element){bytes_align(pointers + indices, alignment), alignment};
}

static Element element_of(const DataLayout *layout, const Type *type) {
  switch (layout->is_unreadable ? TYPE_NONE : type->kind) {
  case TYPE_INDEX:
    return integer_of(layout, index_bits(layout));
  case TYPE_INTEGER:
  case TYPE_FLOAT:
    // Floats of up to 8 bits are lowered to integers.
    return type->kind == TYPE_INTEGER || type->width <= 8
               ? integer_of(layout, bytes_max(type->width, 1))
               : aligned_bits(layout, LAYOUT_FLOAT, type->width);
  case TYPE_COMPLEX: {
    int64_t bytes = 2 * element_of(layout, type->element).bytes;
    return (Element){bytes, next_power_of_two(bytes)};
  }
  case TYPE_VECTOR:
    return vector_of(layout, type);
  case TYPE_MEMREF:
    return descriptor_of(layout, type);
  default:
    return (Element){BYTES_UNKNOWN};
  }
}

int64_t element_size(const DataLayout *layout, const Type *element) {
  return element_of(layout, element).bytes;
}

int64_t element_alignment(const DataLayout *layout, const Type *element) {
  return element_of(layout, element).alignment;
}

int64_t buffer_content_bytes(const DataLayout *layout, const Type *type) {
  if (!type_is_memref(type) || type->rank == UNRANKED)
    return BYTES_UNKNOWN;
  int64_t bytes = element_size(layout, type->element);
  for (int32_t dim = 0; dim < type->rank; dim++)
    bytes = bytes_multiply(bytes, type->shape[dim]);
  return bytes;
}

int64_t buffer_type_bytes(Context *ctx, const DataLayout *layout, const Type *type) {
  int64_t content = buffer_content_bytes(layout, type);
  if (content < 0 || !type->layout)
    return content;
  const Attr *strides = memref_strides(ctx, type);
  if (!strides || strides->value < 0)
    return BYTES_UNKNOWN;
  int64_t extent = bytes_add(strides->value, 1);
  for (int32_t dim = 0; dim < type->rank; dim++) {
    if (strides->ints[dim] < 0 || type->shape[dim] == DYNAMIC)
      return BYTES_UNKNOWN;
    extent =
        bytes_add(extent, bytes_multiply(bytes_max(type->shape[dim] - 1, 0), strides->ints[dim]));
  }
  return bytes_multiply(extent, element_size(layout, type->element));
}
