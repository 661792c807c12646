// How much memory buffers take, as MLIR's lowering to LLVM lays them out on a 64-bit target. Where
// targets differ, the size is the largest. Sizes stop at INT64_MAX.
#ifndef BUFD_CORE_BUFFERS_BYTES_H
#define BUFD_CORE_BUFFERS_BYTES_H

#include "core/ir/type.h"

enum { BYTES_UNKNOWN = -1 };

// Of an allocation of this type, with the gaps that its layout leaves. May be BYTES_UNKNOWN.
int64_t buffer_type_bytes(Context *ctx, const Type *type);

// Of the elements alone. May be BYTES_UNKNOWN.
int64_t buffer_content_bytes(const Type *type);

// The power of two that the address of such an element is a multiple of. Its size must be known.
int64_t element_alignment(const Type *element);

// An unknown size adds nothing.
static inline int64_t bytes_add(int64_t a, int64_t b) {
  return b < 0 ? a : a > INT64_MAX - b ? INT64_MAX : a + b;
}

// Rounds up to a multiple of a power of two.
static inline int64_t bytes_align(int64_t bytes, int64_t alignment) {
  return bytes_add(bytes, -bytes & (alignment - 1));
}

#endif
