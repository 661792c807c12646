// A function's copies and memory as an item of a response's stats.functions. docs/budgets.md
// describes the members.
#ifndef BUFD_PROTOCOL_JOB_STATS_H
#define BUFD_PROTOCOL_JOB_STATS_H

#include "core/analysis/usage.h"
#include "protocol/job/budgets.h"

typedef struct FunctionStats {
  const Usage *usage;
  uint32_t part; // Of split input, from 1. Otherwise 0.
  Overruns overruns;
  bool with_details; // The job must then have recorded causes.
} FunctionStats;

// One JSON object, on the scratch arena.
Str stats_to_json(Context *ctx, const FunctionStats *stats);

#endif
