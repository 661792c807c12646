// When one allocation can stand for another.
#ifndef BUFD_CORE_PASSES_PLAN_ALLOCATIONS_H
#define BUFD_CORE_PASSES_PLAN_ALLOCATIONS_H

#include "core/ir/effects.h"
#include "core/ir/op.h"

// Whether they differ at most in alignment. Either can stand for both after raise_alignment.
bool allocations_are_alike(const Op *a, const Op *b);

// Gives `allocation` the alignment of `other`, if that is larger.
void raise_alignment(Context *ctx, Op *allocation, const Op *other);

#endif
