// Makes up the sizes and the integers that a function is called with.
#ifndef BUFD_CORE_CHECK_INPUTS_H
#define BUFD_CORE_CHECK_INPUTS_H

#include "core/check/interpret.h"

// Numbers that a module names, and that inputs should therefore sometimes have.
typedef struct Hints {
  IntVec compared; // Constants that decide its branches.
  IntVec sizes;    // Static ones, which a dynamic size may have to match.
} Hints;

void hints_add(Context *ctx, Hints *hints, const CheckHost *host, const Op *op);

// One for each of the function's, on the context's arena. The same seed gives the same ones.
const Argument *make_arguments(Context *ctx, const Op *function, const Hints *hints, uint64_t seed);

// As "seed 2, argument 0 of sizes 4x7, argument 1 = 3". Leaves out what the types say.
Str arguments_text(Context *ctx, const Op *function, const Argument *arguments, uint64_t seed);

#endif
