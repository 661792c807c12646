// Edits that remove or add values and keep the IR whole. Each `dropped` has a flag for each value
// that it concerns, and a value that is dropped must have no uses left.
#ifndef BUFD_CORE_IR_EDIT_H
#define BUFD_CORE_IR_EDIT_H

#include "core/ir/op.h"

// The results that stay move down, with their uses, so pointers to them go stale.
void op_drop_results(Op *op, const bool *dropped);

// `dropped` concerns the last `count` arguments.
void block_drop_arguments(Block *block, const bool *dropped, uint32_t count);

typedef enum SignatureSide { SIGNATURE_ARGUMENTS, SIGNATURE_RESULTS } SignatureSide;

// For a function or a call that is about to gain arguments or results: extends the list of their
// attributes, with `attrs` for each if that is not NULL, and a function's type.
void signature_append(Context *ctx, Op *op, SignatureSide side, Types types, const Attr *attrs);

// The op itself, or the one around it, that lies directly in the block or the region. NULL if none.
Op *op_ancestor_in(Op *op, const Block *block);
Op *op_ancestor_in_region(Op *op, const Region *region);

#endif
