// Turning bufferization.dealloc into plain frees.
#ifndef BUFD_CORE_PASSES_DEALLOCATION_LOWER_H
#define BUFD_CORE_PASSES_DEALLOCATION_LOWER_H

#include "core/ir/build.h"

// Replaces the op, in place, by frees and the comparisons of addresses that guard them, and erases
// it. Constant conditions are folded, and the code is linear in the operands. A result may be
// replaced by one of the conditions.
void lower_deallocation(Context *ctx, Op *dealloc);

// For each of `wanted`, whether it has the address of one of `among`; NULL stands for false. The
// code is linear in their number.
Value **emit_address_search(Builder *builder, ValueVec wanted, ValueVec among, bool among_earlier);

// A branch to put a free in. With `tells_ownership`, it says that the condition holds only for an
// allocation which the function owns, so that later passes do not take it to free an argument.
Builder emit_free_guard(Builder *builder, Value *condition, bool tells_ownership);

// Replaces a bufferization.clone with an allocation and a copy.
void lower_clone(Context *ctx, Op *clone);

#endif
