// Logic on i1 values that folds constants. NULL stands for false, so that it costs no op.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_CONDITIONS_H
#define BUFD_CORE_PASSES_DEALLOCATION_CONDITIONS_H

#include "core/ir/build.h"

bool condition_is_true(const Value *condition);
bool condition_is_false(const Value *condition);

Value *condition_or(Builder *builder, Value *a, Value *b);
Value *condition_and(Builder *builder, Value *a, Value *b);
Value *condition_and_not(Builder *builder, Value *a, Value *b);

// Gives the uses of `result`, if it has any, to the condition.
void replace_with_condition(Builder *builder, Value *result, Value *condition);

#endif
