// Runs a job in a forked copy of the daemon, so that a crash ends only that job.
//
// The child runs job_run, and writes what the job gives to a pipe. The worker reads that and calls
// the sink, so limits and cancellation work as for any other job. The child holds no socket, and
// dies with the daemon.
#ifndef BUFD_SERVER_ISOLATION_H
#define BUFD_SERVER_ISOLATION_H

#include "protocol/job/job.h"

typedef struct IsolatedJob {
  Context *ctx;
  const JobRequest *request;
  const JobSink *sink; // All its functions are set. `diagnostic` is not called.
  Arena *arena;        // Under the context's guard, and not one of the context's own.

  // A diagnostic comes as the line of its notification, for the request with this id.
  Str id;
  void (*diagnostic_line)(void *data, Severity severity, Str line);

  // Set by the run.
  bool crashed;
  int wait_status; // As waitpid gives it.
} IsolatedJob;

// Called by a worker, in place of job_run. The child has ended when it returns. A crash gives
// STOP_CANCELLED, and a process that the system refuses counts as a want of memory.
StopReason job_run_isolated(IsolatedJob *job);

#endif
