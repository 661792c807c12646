// Where a job's time goes, for --mlir-timing.
#ifndef BUFD_CORE_PASSES_TIMING_H
#define BUFD_CORE_PASSES_TIMING_H

#include "core/support/writer.h"

typedef struct TimedStage {
  const char *name;
  double seconds;
} TimedStage;

// A zeroed Timing is ready to use.
typedef struct Timing {
  VEC(TimedStage) stages;
  double started; // When the last stage began.
} Timing;

// Ends the stage that is running, and begins another. `name` is borrowed.
void timing_begin(Arena *arena, Timing *timing, const char *name);

// Ends the last stage, and writes a table laid out as mlir-opt's is.
void timing_report(Writer *out, Timing *timing);

#endif
