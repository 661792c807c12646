// Measures one function, or the code of a module outside its functions, given what its callees use.
#ifndef BUFD_CORE_ANALYSIS_USAGE_UNIT_H
#define BUFD_CORE_ANALYSIS_USAGE_UNIT_H

#include "core/analysis/summaries.h"
#include "core/analysis/usage.h"

// Code that an op may run. Where that may have no body, its usage has no `unit`, and the size of a
// result may be BYTES_UNKNOWN.
typedef struct Callee {
  const Usage *usage;
  bool is_called; // Once, with the op's operands. Otherwise unknown code may run it at will.
  struct Callee *next;
} Callee;

// `callees` has a list for each op that has any, and `all_globals` is the size of all the module's
// global arenas. It leaves the scratch arena as it was.
Usage usage_of_unit(Summaries *summaries, Op *unit, const PtrMap *callees, int64_t all_globals);

#endif
