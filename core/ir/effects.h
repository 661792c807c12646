// What running an op can do, as its row and the rows of the ops in it say.
#ifndef BUFD_CORE_IR_EFFECTS_H
#define BUFD_CORE_IR_EFFECTS_H

#include "core/ir/op.h"

typedef uint32_t Effects;
enum {
  EFFECT_READ = 1 << 0,
  EFFECT_WRITE = 1 << 1,
  EFFECT_ALLOCATE = 1 << 2,
  EFFECT_FREE = 1 << 3,
  EFFECT_UNKNOWN = 1 << 4, // Anything at all.
};

// Of the op alone, and with all the ops in it. The second takes time linear in their number.
Effects op_own_effects(const Op *op);
Effects op_effects(Context *ctx, Op *op);

// Whether the operand is a buffer that the op writes to or frees.
bool op_changes_operand(const Op *op, uint32_t operand);

// Whether nothing needs the op, leaving aside the effects of the ops in it.
bool op_is_unused(const Op *op);

#endif
