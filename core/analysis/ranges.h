// The values that the induction variables of a loop take.
#ifndef BUFD_CORE_ANALYSIS_RANGES_H
#define BUFD_CORE_ANALYSIS_RANGES_H

#include "core/buffers/slice.h"

// A bound that is neither a constant nor a value is DYNAMIC, with no value.
typedef struct LoopRange {
  Index lower, upper, step;
} LoopRange;

typedef VEC(LoopRange) LoopRangeVec;

// One for each induction variable, on the scratch arena. None if the op is no loop that it knows.
LoopRangeVec loop_ranges(Context *ctx, const Op *loop);

// How often the body runs, up to INT64_MAX. DYNAMIC if that is not a constant.
int64_t loop_trip_count(Context *ctx, const Op *loop);

// The constant, also if a value holds it, or else DYNAMIC.
int64_t index_constant(Index index);

#endif
