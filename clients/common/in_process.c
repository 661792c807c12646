// The driver's jobs that run in the client itself.
#include "clients/common/driver.h"

#include <pthread.h>
#include <semaphore.h>
#include <time.h>

// Keeps the scratch arena from going back to malloc each time that it is rewound.
enum { POOL_BYTES = 64 << 20 };
enum { WATCH_NANOSECONDS = 5000000, SECOND_NANOSECONDS = 1000000000 };

typedef struct LocalJob {
  Driver *driver;
  const JobRequest *request;
  const Receiver *receiver;
  Context ctx;
  Writer stats;
  StopReason stop;

  // For the watchdog, a thread that runs only if there is a deadline.
  atomic_int interrupt;
  sem_t ended;
} LocalJob;

static void on_diagnostic(void *data, const Diagnostic *diagnostic) {
  LocalJob *job = data;
  Finding finding = finding_of_diagnostic(&job->ctx.arena, diagnostic);
  job->receiver->finding(job->receiver->data, &finding);
}

static void on_output(void *data, Str piece) {
  const Receiver *receiver = ((LocalJob *)data)->receiver;
  receiver->output(receiver->data, piece);
}

static void on_log(void *data, Str piece) {
  const Receiver *receiver = ((LocalJob *)data)->receiver;
  receiver->log(receiver->data, piece);
}

static void on_progress(void *data, const char *stage) {
  const Receiver *receiver = ((LocalJob *)data)->receiver;
  if (receiver->progress)
    receiver->progress(receiver->data, stage);
}

static void on_stats(void *data, Str piece) {
  LocalJob *job = data;
  if (job->stats.length == 0)
    write_text(&job->stats, "{\"functions\":");
  write_str(&job->stats, piece);
}

static void *watch(void *data) {
  LocalJob *job = data;
  while (!driver_must_stop(job->driver)) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += WATCH_NANOSECONDS;
    until.tv_sec += until.tv_nsec / SECOND_NANOSECONDS;
    until.tv_nsec %= SECOND_NANOSECONDS;
    if (sem_clockwait(&job->ended, CLOCK_MONOTONIC, &until) == 0)
      return NULL;
  }
  job->interrupt = STOP_CANCELLED;
  return NULL;
}

static void run(void *data) {
  LocalJob *job = data;
  job->stop = job_run(&job->ctx, job->request,
                      &(JobSink){job, on_diagnostic, on_output, on_log, on_progress, on_stats});
}

Verdict driver_run_in_process(Driver *driver, const JobRequest *request, const Receiver *receiver) {
  LocalJob job = {driver, request, receiver, .stats.arena = driver->arena};
  bool is_watched = driver->deadline > 0;
  pthread_t watchdog;
  sem_init(&job.ended, 0, 0);
  int fault = is_watched ? pthread_create(&watchdog, NULL, watch, &job) : 0;
  if (fault)
    return driver_give_up(driver, "cannot watch the deadline: %s", strerror(fault));
  ChunkPool pool = {.byte_limit = POOL_BYTES};
  context_init(&job.ctx, &pool);
  job.ctx.guard.interrupt = is_watched ? &job.interrupt : driver->interrupt;
  // The receiver may run out of memory, and the watchdog must not outlive this frame.
  StopReason outer_stop = guard_run(driver->arena->guard, run, &job);
  sem_post(&job.ended);
  if (is_watched)
    pthread_join(watchdog, NULL);
  context_release(&job.ctx);
  chunk_pool_drain(&pool);
  if (outer_stop != STOP_NONE)
    guard_stop(driver->arena->guard, outer_stop);

  if (job.stop == STOP_MEMORY)
    return driver_give_up(driver, "out of memory; a job may use at most %zu MiB",
                          DEFAULT_BYTE_LIMIT >> 20);
  if (job.stop == STOP_CANCELLED)
    return driver_stop(driver, "bufd");
  if (job.stop == STOP_NESTING)
    return VERDICT_UNFINISHED;
  if (job.stats.length > 0) {
    write_char(&job.stats, '}');
    receiver->stats(receiver->data, writer_result(&job.stats));
  }
  return job.stop == STOP_NONE ? VERDICT_COMPILED : VERDICT_FAULTY;
}
