// What a reader that recovers leaves in place of text that it could not read. A module with a
// stand-in counts as faulty, so only the verifier ever meets one.
#ifndef BUFD_CORE_IR_STAND_IN_H
#define BUFD_CORE_IR_STAND_IN_H

#include "core/ir/build.h"

// A stand-in is an unknown op with no name, which no input can have.
void stand_in_begin(OpState *state, Context *ctx, Loc loc);
static inline bool op_is_stand_in(const Op *op) {
  return op && op->info->name.length == 0;
}

// The result of a detached stand-in.
Value *stand_in_value(Context *ctx, const Type *type, Loc loc);

// Marks an empty block whose arguments could not all be read.
void stand_in_for_header(Context *ctx, Block *block, Loc loc);

// Whether the op's own checks would rest on what was not read: the arguments or the terminator of
// one of its blocks, or a successor.
bool op_is_incomplete(const Op *op);

#endif
