// The result of the method `status`.
#ifndef BUFD_PROTOCOL_STATUS_H
#define BUFD_PROTOCOL_STATUS_H

#include "core/support/writer.h"

typedef struct DaemonStatus {
  const char *build;
  const char *socket_path;
  bool draining;
  uint64_t pid, uptime_ms, connections, workers;
  uint64_t queued, running, compiled, not_compiled, errors, refused;
} DaemonStatus;

void result_write_status(Writer *out, const DaemonStatus *status);

#endif
