// Linked into a copy of the daemon with --wrap=job_run. A job named after a fault commits it, as
// long as the file $FOLDER/armed exists. It removes the file, unless $ALWAYS is set.
// A job named held/* makes $FOLDER/holding-THREAD, waits while $FOLDER/hold exists, and then for
// $HELD_MS. The job "fused" waits while $FOLDER/fuse exists, and then kills the daemon.
#include "protocol/job/job.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

StopReason real_job_run(Context *ctx, const JobRequest *request,
                        const JobSink *sink) __asm__("__real_job_run");
StopReason faulty_job_run(Context *ctx, const JobRequest *request,
                          const JobSink *sink) __asm__("__wrap_job_run");

static bool is_due(const JobRequest *request, const char *fault) {
  char path[256];
  snprintf(path, sizeof path, "%s/armed", getenv("FOLDER"));
  return str_is(request->name, fault) &&
         (getenv("ALWAYS") ? access(path, F_OK) : unlink(path)) == 0;
}

static void wait_while(const char *file) {
  char path[256];
  snprintf(path, sizeof path, "%s/%s", getenv("FOLDER"), file);
  while (access(path, F_OK) == 0)
    usleep(10 * 1000);
}

static void hold(void) {
  const char *milliseconds = getenv("HELD_MS");
  char mark[256];
  snprintf(mark, sizeof mark, "%s/holding-%d", getenv("FOLDER"), gettid());
  close(creat(mark, S_IRUSR));
  wait_while("hold");
  if (milliseconds)
    usleep((useconds_t)strtoul(milliseconds, NULL, 10) * 1000);
}

static size_t descend(size_t depth) {
  volatile size_t frame[16] = {depth};
  return frame[0] == SIZE_MAX ? 0 : descend(depth + 1) + frame[1];
}

// The pause lets what the job has said reach the client.
static void die(void) {
  usleep(100 * 1000);
  raise(SIGKILL);
}

static _Thread_local const JobSink *real_sink;

static void die_after_output(void *data, Str piece) {
  real_sink->output(data, piece);
  die();
}

static void die_after_diagnostic(void *data, const Diagnostic *diagnostic) {
  real_sink->diagnostic(data, diagnostic);
  die();
}

StopReason faulty_job_run(Context *ctx, const JobRequest *request, const JobSink *sink) {
  JobSink faulty = *sink;
  real_sink = sink;
  if (str_starts_with(request->name, "held/"))
    hold();
  if (str_is(request->name, "fused")) {
    wait_while("fuse");
    die();
  }
  if (is_due(request, "abort"))
    abort();
  if (is_due(request, "overflow"))
    descend(0);
  if (is_due(request, "at-start"))
    die();
  if (is_due(request, "in-output"))
    faulty.output = die_after_output;
  if (is_due(request, "in-diagnostics"))
    faulty.diagnostic = die_after_diagnostic;
  StopReason reason = real_job_run(ctx, request, &faulty);
  if (is_due(request, "at-end"))
    die();
  return reason;
}
