// Which function of one module stands for which of another, and where its results have gone.
#ifndef BUFD_CORE_CHECK_PAIRING_H
#define BUFD_CORE_CHECK_PAIRING_H

#include "core/check/interpret.h"

typedef struct Pair {
  Op *before, *after; // The second is NULL if no function corresponds.

  // The ways in which the signatures allow the results to be placed, the likeliest first. Each has
  // a place for every result of `before`.
  VEC(const ResultPlace *) placings;
  bool has_more_placings;

  OpVec globals_before,
      globals_after; // The mutable ones that both modules have, in the same order.
} Pair;

typedef VEC(Pair) PairVec;

// One for each public function of `before` that has a body, also in nested modules, in the order of
// the text. They are on the context's arena.
PairVec pair_functions(Context *ctx, Op *before, Op *after);

#endif
