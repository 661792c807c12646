// The totals of a run, and its failures in groups that are likely to have one cause each.
#ifndef BUFD_TESTS_DIFFERENTIAL_SUMMARY_H
#define BUFD_TESTS_DIFFERENTIAL_SUMMARY_H

#include "tests/differential/generate.h"
#include "tests/differential/trial.h"

typedef struct FailureGroup {
  Str symptom, pass;
  uint64_t count;
  Features shared; // What all its programs have.
  Setup smallest;
  Str source; // The options that give the smallest.
} FailureGroup;

// Initialise with `arena`; the rest starts as zero.
typedef struct Summary {
  Arena *arena;
  VEC(FailureGroup) groups;
  uint64_t programs, runs, failures, refusals, compared, twins;
  uint64_t allocations, leaks, peak_bytes, proven_peaks;
} Summary;

// Copies what it keeps. `scratch` is for the trials that find the pass to blame.
void summary_add(Summary *summary, Arena *scratch, const Setup *setup, const Trial *trial,
                 Str source, Features features);

// Sorts the groups, the largest first.
void summary_print(Summary *summary);

#endif
