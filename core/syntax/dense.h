// The elements of dense<...> constants, which are decoded only when a pass asks.
#ifndef BUFD_CORE_SYNTAX_DENSE_H
#define BUFD_CORE_SYNTAX_DENSE_H

#include "core/ir/attr.h"

// The one integer or float that fills the constant, or NULL. Takes constant time, so a large
// constant that spells out equal elements gives NULL.
const Attr *dense_splat(Context *ctx, const Attr *dense);

// All elements in row-major order, on the scratch arena. NULL if there are more than `limit`, or
// they are not integers, indices or floats.
const Attr *const *dense_elements(Context *ctx, const Attr *dense, int64_t limit);

// `count` is 1 for a splat, and otherwise the number of elements of `type`.
const Attr *attr_dense(Context *ctx, const Type *type, const Attr *const *elements, uint32_t count);

#endif
