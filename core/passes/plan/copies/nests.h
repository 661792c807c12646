// Loop nests that do what one elementwise op, fill or copy did before it was lowered:
//
//   affine.for %i = 0 to 8 {
//     %x = affine.load %a[%i]
//     %y = math.exp %x
//     affine.store %y, %b[%i]
//   }
//
// This overwrites %b and reads %a in step with that, so the rewrites take it for one op.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_NESTS_H
#define BUFD_CORE_PASSES_PLAN_COPIES_NESTS_H

#include "core/ir/op.h"

// The one store in the loop, if that writes each element of a statically shaped memref exactly
// once, all else only computes and loads, and no buffer is defined inside. Otherwise NULL.
Op *nest_store(Context *ctx, Op *loop);

// Whether a load of the nest has the subscripts and the shape of its store. If it also comes first,
// each element is read just before the same element is written.
bool nest_load_is_aligned(const Op *load, const Op *store);

// Whether the value is defined in the op's regions.
bool is_defined_in(const Value *value, const Op *op);

// Adds the operands of the op, and the values from outside that the ops in it use.
void push_inputs(Context *ctx, Op *op, ValueVec *inputs);

#endif
