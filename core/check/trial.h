// Runs a pair of functions on one input, and judges what they do.
#ifndef BUFD_CORE_CHECK_TRIAL_H
#define BUFD_CORE_CHECK_TRIAL_H

#include "core/check/check.h"
#include "core/check/pairing.h"

// Which allocations that are never freed are findings.
typedef enum LeakRule {
  LEAKS_ALLOWED,
  LEAKS_IF_NEW,  // If the original allocates, and has none.
  LEAKS_IF_MORE, // If the original has fewer.
} LeakRule;

// What all the trials of two modules share.
typedef struct Comparison {
  Context *ctx;
  const CheckedModule *before, *after;
  const CheckHost *host;
  LeakRule leaks;
  bool has_same_unknown_ops;
  PtrMap opaque_constants, argument_attrs;
  PtrMap reached; // The blocks of `after` that have run.
  uint64_t work;  // So far.
} Comparison;

typedef enum TrialVerdict {
  TRIAL_AGREES,
  TRIAL_SKIPPED, // The original is itself undefined on this input.
  TRIAL_UNDECIDED,
  TRIAL_DIFFERS,
} TrialVerdict;

typedef struct TrialResult {
  TrialVerdict verdict;
  Diagnostic *reason; // Unless they agree. It has not been emitted.
  bool is_summarized;
  bool has_guessed; // So another seed may take another path, even with no arguments.
} TrialResult;

TrialResult trial_run(Comparison *comparison, const Pair *pair, const ResultPlace *placing,
                      const Argument *arguments, uint64_t seed);

// Makes the context's diagnostics point into this module's input.
void point_into(Context *ctx, const CheckedModule *module);

#endif
