// How much memory buffers take, as MLIR's lowering to LLVM lays them out. Where the data layout
// says nothing, the target has 64 bits, and where such targets differ the size is the largest.
// Sizes stop at INT64_MAX, and each may be BYTES_UNKNOWN.
#ifndef BUFD_CORE_BUFFERS_BYTES_H
#define BUFD_CORE_BUFFERS_BYTES_H

#include "core/buffers/data_layout.h"

enum { BYTES_UNKNOWN = -1 };

// Of an allocation of this type, with the gaps that its strides leave.
int64_t buffer_type_bytes(Context *ctx, const DataLayout *layout, const Type *type);

// Of the elements alone.
int64_t buffer_content_bytes(const DataLayout *layout, const Type *type);

// From one element of a buffer to the next.
int64_t element_size(const DataLayout *layout, const Type *element);

// The power of two that the address of such an element is a multiple of. Its size must be known.
int64_t element_alignment(const DataLayout *layout, const Type *element);

// Unknown if either is negative, as DYNAMIC is.
int64_t bytes_multiply(int64_t a, int64_t b);

// An unknown size adds nothing.
static inline int64_t bytes_add(int64_t a, int64_t b) {
  return b < 0 ? a : a > INT64_MAX - b ? INT64_MAX : a + b;
}

static inline int64_t bytes_max(int64_t a, int64_t b) {
  return a > b ? a : b;
}

// Rounds up to a multiple of a power of two.
static inline int64_t bytes_align(int64_t bytes, int64_t alignment) {
  return bytes_add(bytes, -bytes & (alignment - 1));
}

#endif
