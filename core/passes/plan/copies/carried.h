// Buffers that loops and branches hand on.
#ifndef BUFD_CORE_PASSES_PLAN_COPIES_CARRIED_H
#define BUFD_CORE_PASSES_PLAN_COPIES_CARRIED_H

#include "core/ir/op.h"

// Names a buffer itself wherever a loop or a branch only hands it through, and a size itself
// wherever an allocation is asked for it. What is handed on cannot be followed.
// Adds the adjustable loops to `loops`, inner ones first.
void expose_buffers(Context *ctx, Op *parent, OpVec *loops);

// Of a while loop, the block that follows the test.
static inline Block *loop_body(const Op *loop) {
  return op_body(loop, loop->region_count - 1);
}

// A value on its way round an adjustable loop. The uses last until their ops get other operands.
typedef struct Carried {
  Value *argument; // Of the body, which may be either block of a while loop.
  Value *init;
  const Use *next;   // What the body yields for it.
  const Use *passed; // Where the other block of a while loop hands it through, or NULL.
  uint32_t result;
} Carried;

// All is zero unless the value is such an argument.
Carried carried_as(Value *argument);

static inline Value *carried_result(Carried carried) {
  return &block_parent(value_block(carried.argument))->results[carried.result];
}

// The operand of the cast that gives the value, or else the value itself.
Value *before_cast(Value *value);

// The op of the body that allocates each next value, or NULL.
Op *carried_allocation(Context *ctx, Carried carried);

#endif
