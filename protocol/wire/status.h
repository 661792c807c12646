// The result of the method `status`.
#ifndef BUFD_PROTOCOL_WIRE_STATUS_H
#define BUFD_PROTOCOL_WIRE_STATUS_H

#include "protocol/wire/latency.h"

// The soft limits of ulimit -v, -d and -t, each UINT64_MAX if there is none; taskset; and nice.
typedef struct Restrictions {
  uint64_t address_space_bytes, data_bytes, cpu_seconds;
  uint64_t processors;
  int nice;
} Restrictions;

typedef struct DaemonStatus {
  const char *build;
  const char *log_path; // NULL for standard error.
  bool draining;
  uint64_t pid, uptime_ms, workers, lost_log_lines;
  uint64_t connections, unauthenticated, denied;
  uint64_t queued, running, compiled, not_compiled, errors, refused;
  uint64_t resident_bytes, peak_resident_bytes, held_bytes, limit_bytes;
  Restrictions restrictions;
  Latency queue_latency, total_latency;
} DaemonStatus;

// `addresses` has at least one, and ends in NULL.
void result_write_status(Writer *out, const DaemonStatus *status, const char *const *addresses);

#endif
