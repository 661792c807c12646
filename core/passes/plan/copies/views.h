// Taking a view again of another buffer, which may have another layout.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_VIEWS_H
#define BUFD_CORE_PASSES_PLAN_COPIES_VIEWS_H

#include "core/passes/plan/copies/accesses.h"

// Whether all buffers of this type and of one shape have the same strides and offset. If not, a
// cast or a reshape may count on those of the very buffer that it is given.
static inline bool type_fixes_strides(const Type *type) {
  return type->rank != UNRANKED && !type->layout;
}

// Each gives its argument, or the result of one new op, or NULL if it cannot be done.

// What stands for the result of `view`, given what stands for its source.
Value *view_again(Builder *builder, const Op *view, Value *source);

// What stands for the source of a view that has all its elements, given what stands for its result.
Value *view_inverted(Builder *builder, const Op *view, Value *result);

#endif
