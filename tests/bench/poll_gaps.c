// usage: poll-gaps FILE PIPELINE [json|generic]
// Runs one job and prints, for each stage, the longest CPU time for which it would not have noticed
// a cancellation, with the code addresses at which that time was spent, for addr2line.
//
// The job is the real one. A timer makes the page of its interrupt flag unreadable, and the fault
// that follows is its next poll.
#include "clients/common/input.h"
#include "protocol/formats/json.h"
#include "protocol/job/job.h"

#include <execinfo.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>

enum { FRAMES = 10, HANDLER_FRAMES = 2, TICK_MICROSECONDS = 1000, MOST_STAGES = 256 };

typedef struct Gap {
  const char *stage;
  double milliseconds;
  void *frames[FRAMES];
  int frame_count;
} Gap;

static atomic_int *flag;
static const char *volatile stage = "start";
static volatile bool waiting;
static volatile double waiting_since;
static volatile unsigned ticks;
static Gap current, longest[MOST_STAGES];

static double cpu_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

// NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c): backtrace has been called once before.
static void on_tick(int number) {
  (void)number;
  if (!waiting) {
    waiting = true;
    waiting_since = cpu_milliseconds();
    ticks = 0;
    current = (Gap){stage};
    mprotect(flag, sizeof *flag, PROT_NONE);
  }
  // The last power of two is in the second half of the gap.
  ticks++;
  if ((ticks & (ticks - 1)) == 0)
    current.frame_count = backtrace(current.frames, FRAMES);
}

static void on_poll(int number, siginfo_t *info, void *context) {
  (void)context;
  if (info->si_addr != flag) {
    signal(number, SIG_DFL);
    return;
  }
  mprotect(flag, sizeof *flag, PROT_READ);
  current.milliseconds = cpu_milliseconds() - waiting_since;
  Gap *gap = longest;
  while (gap->stage && strcmp(gap->stage, current.stage) != 0)
    gap++;
  if (current.milliseconds >= gap->milliseconds)
    *gap = current;
  waiting = false;
}
// NOLINTEND(bugprone-signal-handler,cert-sig30-c)

static void start_timer(void) {
  backtrace(current.frames, FRAMES);
  struct sigaction action = {.sa_sigaction = on_poll, .sa_flags = SA_SIGINFO};
  sigaddset(&action.sa_mask, SIGPROF);
  sigaction(SIGSEGV, &action, NULL);
  signal(SIGPROF, on_tick);
  struct timeval tick = {.tv_usec = TICK_MICROSECONDS};
  setitimer(ITIMER_PROF, &(struct itimerval){tick, tick}, NULL);
}

static void on_diagnostic(void *data, const Diagnostic *diagnostic) {
  (void)data;
  if (diagnostic->severity == SEVERITY_ERROR)
    fprintf(stderr, "error: %.200s\n", diagnostic->message.data);
}

static void on_text(void *data, Str piece) {
  (void)data;
  (void)piece;
}

static void on_progress(void *data, const char *name) {
  (void)data;
  stage = name;
}

static void print_gaps(void) {
  extern const char program_start[] __asm__("__executable_start"), etext[];
  for (const Gap *gap = longest; gap->stage; gap++) {
    printf("%.0f ms %s", gap->milliseconds, gap->stage);
    for (int i = HANDLER_FRAMES; i < gap->frame_count; i++) {
      uintptr_t address = (uintptr_t)gap->frames[i], start = (uintptr_t)program_start;
      if (address >= start && address < (uintptr_t)etext)
        printf(" %#zx", (size_t)(address - start - 1));
    }
    putchar('\n');
  }
}

int main(int count, char **arguments) {
  Input input;
  Arena arena = {.guard = &(Guard){.byte_limit = SIZE_MAX}};
  const char *complaint = count < 3 ? "usage: poll-gaps FILE PIPELINE [FORM]"
                                    : input_open(&input, &arena, NULL, arguments[1]);
  if (complaint) {
    fprintf(stderr, "%s\n", complaint);
    arena_release(&arena);
    return EXIT_FAILURE;
  }
  Str emit = str(count > 3 ? arguments[3] : "");
  JobRequest request = {.name = str(arguments[1]),
                        .form = input.form,
                        .input = input.text,
                        .pipeline = str(arguments[2]),
                        .emit = str_is(emit, "json")
                                    ? EMIT_JSON
                                    : (str_is(emit, "generic") ? EMIT_GENERIC : EMIT_MLIR),
                        .options = {.allow_unregistered_dialect = true,
                                    .print_debuginfo = str_is(emit, "generic"),
                                    .explain = true,
                                    .stats_details = true}};
  json_install_hooks();
  Context ctx;
  context_init(&ctx, NULL);
  ctx.guard.interrupt = flag =
      mmap(NULL, sizeof *flag, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  start_timer();
  StopReason stop = job_run(
      &ctx, &request, &(JobSink){NULL, on_diagnostic, on_text, on_text, on_progress, on_text});
  setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
  (void)atomic_load(flag);
  print_gaps();
  return stop == STOP_NONE ? EXIT_SUCCESS : EXIT_FAILURE;
}
