#include "server/isolation.h"

#include "protocol/wire/response.h"
#include "server/crash.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHILD_PIPE = STDERR_FILENO + 1, CANCEL_POLL_MS = 10 };

typedef enum EventKind {
  EVENT_OUTPUT,
  EVENT_LOG,
  EVENT_STATS,
  EVENT_DIAGNOSTIC,
  EVENT_PROGRESS,
  EVENT_GROWTH,
  EVENT_END,
} EventKind;

// What goes through the pipe. `length` bytes of text follow it.
typedef struct Event {
  EventKind kind;
  StopReason reason; // Of the end.
  bool starved;      // Likewise.
  Severity severity; // Of a diagnostic.
  const char *stage; // A constant, which has the same address in both processes.
  size_t growth;     // Of the job's peak of memory.
  size_t length;
} Event;

// The child

typedef struct Child {
  const IsolatedJob *job;
  Writer line;
} Child;

static void write_all(Str bytes) {
  while (bytes.length) {
    ssize_t count = TEMP_FAILURE_RETRY(write(CHILD_PIPE, bytes.data, bytes.length));
    if (count < 0)
      _exit(EXIT_FAILURE);
    bytes = str_drop(bytes, (size_t)count);
  }
}

static void send_event(Event event, Str text) {
  event.length = text.length;
  write_all((Str){(const char *)&event, sizeof event});
  write_all(text);
}

static void send_output(void *data, Str piece) {
  (void)data;
  send_event((Event){EVENT_OUTPUT}, piece);
}

static void send_log(void *data, Str piece) {
  (void)data;
  send_event((Event){EVENT_LOG}, piece);
}

static void send_stats(void *data, Str piece) {
  (void)data;
  send_event((Event){EVENT_STATS}, piece);
}

static void send_diagnostic(void *data, const Diagnostic *diagnostic) {
  Child *child = data;
  child->line.length = 0;
  notification_write_diagnostic(&child->line, child->job->id, diagnostic);
  send_event((Event){EVENT_DIAGNOSTIC, .severity = diagnostic->severity},
             (Str){child->line.data, child->line.length});
}

static void send_progress(void *data, const char *stage) {
  (void)data;
  send_event((Event){EVENT_PROGRESS, .stage = stage}, (Str){0});
}

// The child does not wait for an answer. If the daemon has no room, the worker kills it.
static bool send_growth(void *data, size_t bytes) {
  (void)data;
  send_event((Event){EVENT_GROWTH, .growth = bytes}, (Str){0});
  return true;
}

// No other thread exists here, so this must take no lock but malloc's, which fork leaves usable.
// The worker's signal mask still blocks the signals that make the daemon drain.
static _Noreturn void run_child(const IsolatedJob *job, pid_t daemon, int pipe) {
  crash_uninstall();
  if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != daemon || dup2(pipe, CHILD_PIPE) < 0)
    _exit(EXIT_FAILURE);
  closefrom(CHILD_PIPE + 1);
  Guard *guard = &job->ctx->guard;
  guard->may_grow = send_growth;
  Child child = {job, {.arena = job->arena}};
  JobSink sink = {&child, send_diagnostic, send_output, send_log, send_progress, send_stats};
  StopReason reason = job_run(job->ctx, job->request, &sink);
  send_event((Event){EVENT_END, reason, guard->starved}, (Str){0});
  _exit(EXIT_SUCCESS);
}

// The worker

typedef struct Parent {
  IsolatedJob *job;
  int pipe;
  StopReason reason;
} Parent;

// Returns false if the child has closed the pipe.
static bool read_all(const Parent *parent, void *destination, size_t length) {
  for (size_t done = 0; done < length;) {
    guard_poll(&parent->job->ctx->guard);
    if (poll(&(struct pollfd){parent->pipe, POLLIN}, 1, CANCEL_POLL_MS) <= 0)
      continue;
    ssize_t count =
        TEMP_FAILURE_RETRY(read(parent->pipe, (char *)destination + done, length - done));
    if (count <= 0)
      return false;
    done += (size_t)count;
  }
  return true;
}

static void handle_event(Parent *parent, const Event *event, Str text) {
  const JobSink *sink = parent->job->sink;
  Guard *guard = &parent->job->ctx->guard;
  switch (event->kind) {
  case EVENT_OUTPUT:
    sink->output(sink->data, text);
    break;
  case EVENT_LOG:
    sink->log(sink->data, text);
    break;
  case EVENT_STATS:
    sink->stats(sink->data, text);
    break;
  case EVENT_DIAGNOSTIC:
    parent->job->diagnostic_line(sink->data, event->severity, text);
    break;
  case EVENT_PROGRESS:
    sink->progress(sink->data, event->stage);
    break;
  case EVENT_GROWTH:
    guard_charge(guard, event->growth);
    break;
  case EVENT_END:
    parent->reason = event->reason;
    guard->starved = event->starved;
    break;
  }
}

static void relay_events(void *data) {
  Parent *parent = data;
  char *text = NULL;
  size_t capacity = 0;
  for (Event event; read_all(parent, &event, sizeof event);) {
    if (!text || event.length > capacity) {
      capacity = 2 * event.length + 1;
      text = arena_alloc_raw(parent->job->arena, capacity);
    }
    if (!read_all(parent, text, event.length))
      break;
    handle_event(parent, &event, (Str){text, event.length});
    if (event.kind == EVENT_END)
      return;
  }
  parent->job->crashed = true;
}

StopReason job_run_isolated(IsolatedJob *job) {
  Guard *guard = &job->ctx->guard;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    guard_starve(guard);
  pid_t daemon = getpid(), child = fork();
  if (child == 0)
    run_child(job, daemon, ends[1]);
  close(ends[1]);
  if (child < 0) {
    close(ends[0]);
    guard_starve(guard);
  }
  Parent parent = {job, ends[0], STOP_CANCELLED};
  StopReason stop = guard_run(guard, relay_events, &parent);
  if (stop != STOP_NONE)
    kill(child, SIGKILL);
  close(ends[0]);
  TEMP_FAILURE_RETRY(waitpid(child, &job->wait_status, 0));
  return stop != STOP_NONE ? stop : parent.reason;
}
