// Taking a view again of another buffer, which may have another layout.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_VIEWS_H
#define BUFD_CORE_PASSES_PLAN_COPIES_VIEWS_H

#include "core/passes/plan/copies/accesses.h"

// Longer chains of views are not followed.
enum { VIEW_DEPTH_LIMIT = 12 };

// Each gives its argument, or the result of one new op, or NULL if it cannot be done.

// What stands for the result of `view`, given what stands for its source.
Value *view_again(Builder *builder, const Op *view, Value *source);

// What stands for the source of a view that has all its elements, given what stands for its result.
Value *view_inverted(Builder *builder, const Op *view, Value *result);

#endif
