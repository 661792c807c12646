// What the functions of a module do with their results, before any becomes an out-parameter.
#ifndef BUFD_CORE_PASSES_RESULTS_SURVEY_H
#define BUFD_CORE_PASSES_RESULTS_SURVEY_H

#include "core/passes/results/functions.h"

// One operand of one return, as it was before calls were rewritten.
typedef struct Returned {
  Value *source; // What it is, seen through casts and reshapes.
  bool is_reshaped, is_in_place;
  Fates fates; // Of the source.
} Returned;

// A buffer that a function gives to a callee.
typedef struct Operand {
  Function *callee;
  uint32_t slot;
  Hazards hazards;
} Operand;

typedef struct Survey {
  Function *function;
  Returned *returned;        // By return, then by result.
  ValueVec passed_on;        // Results of its callees that it may return.
  bool is_freed, is_widened; // What it has told those.
  VEC(Operand) operands;
  bool has_told_callees; // Of all that it has been given.
} Survey;

typedef VEC(Survey) Surveys;

// Fills in the results and hazards of `functions`. The surveys are on the scratch arena, callees
// first.
Surveys survey_results(Functions *functions, Op *root);

#endif
