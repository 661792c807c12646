// Structural comparison of ops. Locations do not count, and neither does the order of two
// commutative operands. Values defined inside are matched by position; those from outside must be
// the same. Each function takes time linear in the ops that it is given, and leaves nothing on the
// scratch arena. Hashes depend on addresses, so output must not depend on them.
#ifndef BUFD_CORE_IR_EQUIVALENCE_H
#define BUFD_CORE_IR_EQUIVALENCE_H

#include "core/ir/op.h"

uint64_t op_hash(Context *ctx, const Op *op);
bool ops_equivalent(Context *ctx, const Op *a, const Op *b);

// Leaves out what the op's regions hold.
uint64_t op_shallow_hash(const Op *op);

// Compares all but operands, successors and what regions hold.
bool ops_have_same_form(const Op *a, const Op *b);

#endif
