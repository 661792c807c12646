// The positions (see sites.h) between which a buffer's contents matter. Control moves to ever later
// positions, except within a stretch that repeats, so buffers whose ranges do not meet are never
// live at once. All is on the scratch arena, and describes the IR as it was.
#ifndef BUFD_CORE_BUFFERS_LIVE_RANGES_H
#define BUFD_CORE_BUFFERS_LIVE_RANGES_H

#include "core/buffers/lifetimes.h"

// Includes both ends.
typedef struct LiveRange {
  uint32_t first, last;
} LiveRange;

typedef struct LiveRanges {
  const Lifetimes *lifetimes;
  const struct Stretch **innermost; // By position.
} LiveRanges;

LiveRanges live_ranges_of(Context *ctx, const Lifetimes *lifetimes);

// From the first access of any alias to the last, in logarithmic time. Says nothing of what happens
// to a buffer that escapes.
LiveRange live_range_of(const LiveRanges *ranges, const Value *buffer);

// Whether one iteration of a loop may hand the buffer to the next, which then allocates another.
static inline bool buffer_is_carried(const Lifetimes *lifetimes, const Value *buffer) {
  return lifetime_of(lifetimes, buffer)->facts[BUFFER_FIRST_ALIAS] <
         value_position(lifetimes->sites, buffer);
}

#endif
