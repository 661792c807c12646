// Moving ops into a new function, and leaving a call in their place.
#ifndef BUFD_CORE_PASSES_OUTLINE_OUTLINE_H
#define BUFD_CORE_PASSES_OUTLINE_OUTLINE_H

#include "core/ir/build.h"
#include "core/ir/symbols.h"

// Initialise with `ctx` and a new block. The rest starts as zero, and grows on the scratch arena.
typedef struct Outline {
  Context *ctx;
  Block *body;
  PtrMap mapping;   // From the caller's values to the function's.
  ValueVec inputs;  // The caller's value for each argument.
  ValueVec outputs; // What the function is to return.
} Outline;

void outline_add_input(Outline *outline, Value *input, const Type *type, Loc loc);
// These add an op to the body. What it uses of the caller's must be in the mapping.
void outline_clone(Outline *outline, const Op *op);
void outline_move(Outline *outline, Op *op);

typedef struct Outlined {
  Op *function, *call;
} Outlined;

// Puts the function before `neighbour`, and gives the uses of the outputs to a call that `caller`
// builds. Neither is valid until the two functions below have been called.
Outlined outline_finish(const Outline *outline, Builder *caller, Op *neighbour);
// Gives it an unused name like `wanted`, and the type that its body now has.
void declare_outlined(SymbolTables *tables, Op *function, Str wanted);
void set_callee(Context *ctx, Op *call, const Op *function);

#endif
