// Scalars, such as sizes, written in terms of a function's arguments, so that a caller can work
// them out. Equal formulas are the same pointer. NULL is the unknown one, and goes through every
// function here; it is also what a formula becomes when it grows too large.
#ifndef BUFD_CORE_PASSES_RESULTS_FORMULA_H
#define BUFD_CORE_PASSES_RESULTS_FORMULA_H

#include "core/ir/build.h"

typedef struct Formula Formula;

// Initialise with `ctx`; the rest starts as zero. It lives on the scratch arena.
typedef struct Formulas {
  Context *ctx;
  HashSet known;
} Formulas;

enum { FORMULA_ITSELF = -1, FORMULA_MAX_OPERANDS = 8 };

// Bounds the recursion over a formula, and the code that one call gains.
enum { FORMULA_MAX_WEIGHT = 256 };

// The size of an argument in one dimension, or with FORMULA_ITSELF its value.
const Formula *formula_argument(Formulas *formulas, uint32_t argument, int32_t dim);
const Formula *formula_index(Formulas *formulas, int64_t constant);
const Formula *formula_product(Formulas *formulas, const Formula *a, const Formula *b);

// The one result of an op that has no effects and no regions.
const Formula *formula_of_op(Formulas *formulas, const Op *op, const Formula *const *operands);

// A callee's formula in its caller's terms. `lookup` gives those of the call's operands.
typedef const Formula *FormulaLookup(void *data, const Value *value, int32_t dim);
const Formula *formula_at_call(Formulas *formulas, const Formula *formula, const Op *call,
                               FormulaLookup *lookup, void *data);

// Computes a callee's formula from the call's operands. `emitted` starts empty for each call.
Value *formula_emit(Builder *builder, const Formula *formula, const Op *call, PtrMap *emitted);

#endif
