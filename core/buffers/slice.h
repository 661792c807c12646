// Offsets, sizes and strides, as slices and subviews have them. Arrays are on the scratch arena.
#ifndef BUFD_CORE_BUFFERS_SLICE_H
#define BUFD_CORE_BUFFERS_SLICE_H

#include "core/ir/op.h"

// A constant, or a value.
typedef struct Index {
  int64_t constant; // DYNAMIC for a value.
  Value *value;
} Index;

typedef struct Slice {
  uint32_t rank;
  Index *offsets, *sizes, *strides;
} Slice;

// From an op's `offsets`, `sizes` and `strides`, which follow each other, and their `static_`
// properties.
Slice *slice_of_op(Context *ctx, const Op *op);

// One entry for each of `statics`, taking the dynamic ones from the operands of `values`.
Index *mixed_indices(Context *ctx, const Op *op, Span values, const Attr *statics);

const int64_t *index_constants(Context *ctx, const Index *indices, uint32_t count);

// `shape` may leave out unit dimensions of the slice, and may be NULL.
const Type *subview_type(Context *ctx, const Type *buffer, const Slice *slice, const Type *shape);

#endif
