// The one test of whether an op is a copy, a fill or another op that replaces all of one buffer.
#ifndef BUFD_CORE_BUFFERS_OVERWRITING_H
#define BUFD_CORE_BUFFERS_OVERWRITING_H

#include "core/buffers/bytes.h"
#include "core/ir/effects.h"

typedef struct Overwriting {
  Use *target;   // NULL unless the op changes nothing but this operand, and all of it, unread.
  bool is_copy;  // Of operand 0. With no target, into the op's result.
  Value *filler; // What every element becomes, or NULL.
} Overwriting;

// `marks` has room for each operand, and gets what op_operand_effects gives. An op that a policy
// puts in place of memref.copy counts as that, between buffers of one shape and element type.
Overwriting op_overwriting(Context *ctx, const Op *op, Marks *marks);

// What the statistics count as a copy: those above, and also ops that a pass could not treat as one
// because they copy only a part, or later, or do more besides.
typedef struct Copying {
  const Type *type; // Of the source, or of the target where that says more. NULL if it is no copy.
  int64_t bytes;    // Or BYTES_UNKNOWN.
} Copying;

Copying op_copying(Context *ctx, const DataLayout *layout, const Op *op);

#endif
