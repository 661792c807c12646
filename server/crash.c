#include "server/crash.h"

#include "protocol/formats/json_put.h"
#include "protocol/wire/version.h"
#include "server/log.h"
#include "server/loop.h"

#include <signal.h>
#include <unistd.h>

enum { HANDLER_STACK_BYTES = 64 << 10, REPORT_SECONDS = 5 };

// A copy of what names a worker's job, since the job may be freed during the report.
typedef struct JobSnapshot {
  _Atomic(const char *) stage; // NULL while there is no job.
  Peer peer;
  size_t id_length;
  char id[LOG_TEXT_BYTES + 1], name[sizeof((Job *)NULL)->name];
} JobSnapshot;

static JobSnapshot snapshots[MOST_WORKERS];
static atomic_size_t snapshot_count;
static _Thread_local JobSnapshot *own_snapshot;

static struct {
  int number;
  const char *name;
  struct sigaction previous;
} faults[] = {{SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGABRT, "SIGABRT"}, {SIGFPE, "SIGFPE"},
              {SIGILL, "SIGILL"},   {SIGTRAP, "SIGTRAP"}, {SIGSYS, "SIGSYS"}};

// A thread that has overflowed its stack needs another for the handler. A sanitizer brings its own.
static void provide_handler_stack(void) {
  static _Thread_local char memory[HANDLER_STACK_BYTES];
  stack_t current;
  if (sigaltstack(NULL, &current) == 0 && (current.ss_flags & SS_DISABLE))
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof memory}, NULL);
}

static void put_job(LogLine *line, const JobSnapshot *snapshot, const char *stage) {
  json_put_count(&line->out, "connection", snapshot->peer.number);
  log_put_text(line, "peer", str(snapshot->peer.name));
  log_put_id(line, (Str){snapshot->id, snapshot->id_length});
  log_put_text(line, "name", str(snapshot->name));
  log_put_text(line, "stage", str(stage));
}

static void report(const char *signal_name) {
  LogLine line;
  log_begin(&line, "crash");
  log_put_text(&line, "signal", str(signal_name));
  log_put_text(&line, "build", str(bufd_build_id));
  if (own_snapshot && own_snapshot->stage)
    put_job(&line, own_snapshot, own_snapshot->stage);
  log_write_now(&line);
  for (const JobSnapshot *snapshot = snapshots; snapshot < snapshots + snapshot_count; snapshot++) {
    const char *stage = snapshot->stage;
    if (snapshot == own_snapshot || !stage)
      continue;
    log_begin(&line, "interrupted");
    put_job(&line, snapshot, stage);
    log_write_now(&line);
  }
}

static void on_fault(int number, siginfo_t *details, void *context) {
  (void)context;
  size_t row = 0;
  while (faults[row].number != number)
    row++;
  alarm(REPORT_SECONDS); // A log that nobody reads must not keep a broken daemon alive.
  report(faults[row].name);
  alarm(0);
  sigaction(number, &faults[row].previous, NULL);
  // A bad access happens again on return, which gives a core file or a sanitizer its address.
  if (number != SIGSEGV || details->si_code <= 0)
    raise(number);
}

void crash_install(void) {
  provide_handler_stack();
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  for (size_t i = 0; i < COUNT_OF(faults); i++)
    sigaction(faults[i].number, &action, &faults[i].previous);
}

void crash_uninstall(void) {
  for (size_t i = 0; i < COUNT_OF(faults); i++)
    sigaction(faults[i].number, &faults[i].previous, NULL);
}

void crash_record_job(const Job *job) {
  if (!own_snapshot) {
    own_snapshot = &snapshots[snapshot_count++];
    provide_handler_stack();
  }
  JobSnapshot *snapshot = own_snapshot;
  snapshot->stage = NULL;
  snapshot->peer = job->connection->peer;
  snapshot->id_length = job->id.length < sizeof snapshot->id ? job->id.length : sizeof snapshot->id;
  memcpy(snapshot->id, str_drop(job->id, job->id.length - snapshot->id_length).data,
         snapshot->id_length);
  memcpy(snapshot->name, job->name, sizeof snapshot->name);
  snapshot->stage = "request";
}

void crash_record_stage(const char *stage) {
  own_snapshot->stage = stage;
}

void crash_record_idle(void) {
  own_snapshot->stage = NULL;
}
