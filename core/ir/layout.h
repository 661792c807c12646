// Strides and offsets of memrefs, and the types of views of them. Temporaries go on the scratch
// arena.
#ifndef BUFD_CORE_IR_LAYOUT_H
#define BUFD_CORE_IR_LAYOUT_H

#include "core/ir/attr.h"

// The layout as an ATTR_STRIDED. NULL if the memref is unranked or its layout is not strided.
const Attr *memref_strides(Context *ctx, const Type *memref);

// No layout, or strided<[1]>, which MLIR's checks treat alike.
bool memref_has_identity_layout(const Type *memref);

// Whether the elements of a ranked memref are certain to lie in row-major order with no gaps, from
// any offset.
bool memref_is_contiguous(Context *ctx, const Type *memref);

// `attr` may be NULL, for the default.
bool attr_can_be_memory_space(const Attr *attr);
bool attr_can_be_layout(const Attr *attr, int32_t rank);

// Whether a hook names this attribute of another dialect as a layout.
bool attr_is_declared_layout(const Context *ctx, const Attr *attr);

// Every stride and the offset dynamic.
const Attr *layout_fully_dynamic(Context *ctx, uint32_t rank);

// Whether memref.cast accepts the pair. The cast may still fail at run time.
bool memref_cast_is_legal(Context *ctx, const Type *from, const Type *to);

// The type of a memref.subview; each array has one entry for each dimension of `source`. A
// `reduced` type that is not NULL gives the result's shape, which may leave out unit dimensions.
// NULL if `source` is not strided or the shapes do not fit.
const Type *memref_subview_type(Context *ctx, const Type *source, const int64_t *offsets,
                                const int64_t *sizes, const int64_t *strides, const Type *reduced);

// Sets a flag for each of the `rank` sizes that `reduced` leaves out. False if it does not fit.
bool shape_dropped_dims(const int64_t *sizes, int32_t rank, const Type *reduced, bool *dropped);

// Whether `view` has the offset of `full`, and its sizes and strides less some unit dimensions.
bool memref_is_reduction_of(Context *ctx, const Type *view, const Type *full);

// The type of a memref.expand_shape to the shape of `expanded`. NULL if `source` is not strided.
const Type *memref_expanded_type(Context *ctx, const Type *source, const Attr *reassociation,
                                 const Type *expanded);

// The type of a memref.collapse_shape. NULL if a group is not contiguous or, with `certain`, if
// only run time could tell.
const Type *memref_collapsed_type(Context *ctx, const Type *source, const Attr *reassociation,
                                  bool certain);

// A dimension that moves by `stride` elements, `steps` times.
typedef struct StridedAxis {
  int64_t stride, steps;
} StridedAxis;

// The distance from the first element to the last, or INT64_MAX if it is more. DYNAMIC unless each
// axis steps over all that the smaller ones span, so that no two elements are one. Sorts the axes.
int64_t span_of_axes(Context *ctx, StridedAxis *axes, uint32_t count);

// The number of elements from the aligned pointer to the end of the last one. DYNAMIC unless the
// type shows that, and that no two elements are one.
int64_t memref_extent(Context *ctx, const Type *type);

// Whether it is a memref whose layout gives this stride to a dimension of a size other than 1.
bool memref_has_stride(Context *ctx, const Type *type, int64_t stride);

#endif
