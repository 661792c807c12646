// What the rows of the tensor, memref and bufferization dialects share. Each check stops the job on
// a fault.
#ifndef BUFD_CORE_DIALECTS_SHAPED_H
#define BUFD_CORE_DIALECTS_SHAPED_H

#include "core/ir/op.h"

#define SLICE_OPERANDS "offsets:index*, sizes:index*, strides:index*"
#define SLICE_PROPERTIES "static_offsets:ints64, static_sizes:ints64, static_strides:ints64"
#define SLICE_FORMAT                                                                               \
  "~ mixed($offsets,$static_offsets) _ mixed($sizes,$static_sizes) _ "                             \
  "mixed($strides,$static_strides) attr-dict : type($source)"
#define CAST_FORMAT "$source attr-dict : type($source) to type($dest)"
#define DIM_FORMAT "attr-dict $source , $index : type($source)"
#define RESHAPE_FORMAT "$source ( $shape ) attr-dict : signature($operands,$results)"
#define COLLAPSE_PROPERTIES "reassociation:array<array<i64>>"
#define COLLAPSE_FORMAT "$src $reassociation attr-dict : type($src) into type($result)"
#define EXPAND_PROPERTIES COLLAPSE_PROPERTIES ", static_output_shape:ints64"
#define EXPAND_FORMAT                                                                              \
  "$src $reassociation output_shape _ mixed($output_shape,$static_output_shape) attr-dict : "      \
  "type($src) into type($result)"

void check_same_element(Context *ctx, const Op *op, const Type *a, const Type *b);

// The same element type, and shapes that could be equal at run time.
void check_compatible(Context *ctx, const Op *op, const Type *a, const Type *b);

// The operand group has one value for each dimension of `type`.
void check_indices(Context *ctx, const Op *op, const char *group, const Type *type);
// The row's `sizes` has one value for each dynamic dimension of the result.
void check_dynamic_sizes(Context *ctx, const Op *op);

// The `alignment` property, if the op has one, is a power of two.
void check_alignment(Context *ctx, const Op *op);

// The property has `count` entries, and the group a value for each dynamic one. Returns the
// entries.
const int64_t *check_mixed_list(Context *ctx, const Op *op, const char *group, const char *property,
                                int32_t count);

typedef struct StaticSlice {
  const int64_t *offsets, *sizes, *strides;
} StaticSlice;

// The lists of SLICE_OPERANDS have these lengths, and no negative offset or size.
StaticSlice check_slice_lists(Context *ctx, const Op *op, int32_t offset_count, int32_t rank);

// Of one dimension. As in MLIR, even an empty slice must start before the end.
bool slice_may_fit(int64_t offset, int64_t size, int64_t stride, int64_t extent);

// The op's slice lies within `whole`, and has the element type and, but for unit dimensions, the
// shape of `part`.
StaticSlice check_slice(Context *ctx, const Op *op, const Type *whole, const Type *part);

// The `verify` of both dialects' ops of these names, or the start of it.
void check_dim_op(Context *ctx, const Op *op);
void check_reshape_op(Context *ctx, const Op *op);
void check_collapse_shape_op(Context *ctx, const Op *op);
void check_expand_shape_op(Context *ctx, const Op *op);

#endif
