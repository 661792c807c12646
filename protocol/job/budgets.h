// Checking a compiled module against max-copies and max-peak-bytes.
#ifndef BUFD_PROTOCOL_JOB_BUDGETS_H
#define BUFD_PROTOCOL_JOB_BUDGETS_H

#include "core/analysis/usage.h"
#include "protocol/job/job.h"

// The budgets that a function breaks or may break, or for copies helps its module to break.
typedef struct Overruns {
  bool copies, peak_bytes;
} Overruns;

// Emits an error for each budget that is broken, and for each that cannot be shown to hold.
// The job goes on. The result has an item for each function, and is on the scratch arena.
Overruns *budgets_check(Context *ctx, const JobOptions *options, UsageVec functions);

// Whether it is allocated at the peak. An arena is held throughout, so of its buffers those count
// that are live when the most is.
bool buffer_is_in_peak(const Usage *usage, const BufferUsage *buffer);

// What the callee holds at the peak, or has left by then.
int64_t call_bytes_in_peak(const Usage *usage, const CallUsage *call);

#endif
