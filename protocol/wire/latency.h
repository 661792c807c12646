// How long jobs take: a histogram since the start, and percentiles of the latest jobs.
#ifndef BUFD_PROTOCOL_WIRE_LATENCY_H
#define BUFD_PROTOCOL_WIRE_LATENCY_H

#include "core/support/writer.h"

enum { LATENCY_BUCKETS = 12, LATENCY_RECENT_JOBS = 1024 };

// Starts as zero.
typedef struct Latency {
  uint64_t count, sum_us;
  uint64_t at_most[LATENCY_BUCKETS];
  uint64_t recent_us[LATENCY_RECENT_JOBS];
} Latency;

void latency_record(Latency *latency, uint64_t microseconds);

// Writes it as a member of the JSON object that is open.
void latency_put(Writer *out, const char *name, const Latency *latency);

#endif
