// The views that can be followed, compared, and taken again of a buffer with another layout.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_VIEWS_H
#define BUFD_CORE_PASSES_PLAN_COPIES_VIEWS_H

#include "core/passes/plan/copies/touches.h"

// Longer chains of views are not followed.
enum { VIEW_DEPTH_LIMIT = 12 };

// Each function gives NULL if it cannot be done.
typedef struct ViewKind {
  const char *name;

  // The type that `view` would have if its source had this one.
  const Type *(*retype)(Context *ctx, const Op *view, const Type *source);

  // What stands for the source of `view`, given what stands for its result. Only a view that has
  // all of its source's elements has this.
  Value *(*invert)(Builder *builder, const Op *view, Value *result);
} ViewKind;

// NULL for any other op.
const ViewKind *view_kind(const Op *op);

// What stands for the result of `view`, given what stands for its source, or NULL. Like `invert`,
// it gives either its argument or the result of one new op.
Value *view_again(Builder *builder, const Op *view, Value *source);

// Each says false when in doubt.
bool views_are_same(const Touches *touches, const Value *a, const Value *b);
bool views_are_disjoint(const Touches *touches, const Value *a, const Value *b);

#endif
