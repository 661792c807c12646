#include "tests/differential/job.h"

#include "core/dialects/dialects.h"
#include "core/ir/verify.h"
#include "core/passes/pipeline.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

enum { MAX_SECONDS = 20, MAX_BYTES = 2000 << 20, SIGNAL_STACK_BYTES = 1 << 18 };

static void keep_first_error(void *data, const Diagnostic *diagnostic) {
  TestJob *job = data;
  if (diagnostic->severity != SEVERITY_ERROR || job->error.length)
    return;
  job->error = diagnostic->message;
  job->line = diagnostic->place.line;
}

void job_begin(TestJob *job, ChunkPool *pool) {
  *job = (TestJob){.error = str("")};
  context_init(&job->ctx, pool);
  job->ctx.guard.byte_limit = MAX_BYTES;
  job->ctx.dialects = builtin_dialects;
  job->ctx.diagnostic_sink = keep_first_error;
  job->ctx.diagnostic_data = job;
}

void job_end(TestJob *job) {
  context_release(&job->ctx);
}

// Arenas own all that a job holds, so jumping out of one loses nothing.
static sigjmp_buf *innermost_job;

static void leave_job(int signal_number) {
  if (innermost_job)
    siglongjmp(*innermost_job, signal_number);
  signal(signal_number, SIG_DFL);
  raise(signal_number);
}

// A sanitizer says more about a bad address than this could, so that signal is left to it.
static void catch_signals(void) {
  static bool caught;
  if (caught)
    return;
  caught = true;
  struct sigaction action = {.sa_handler = leave_job, .sa_flags = SA_ONSTACK | SA_NODEFER};
  sigaction(SIGABRT, &action, NULL);
  sigaction(SIGVTALRM, &action, NULL);
#ifndef __SANITIZE_ADDRESS__
  static char stack[SIGNAL_STACK_BYTES];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  sigaction(SIGSEGV, &action, NULL);
  sigaction(SIGFPE, &action, NULL);
#endif
}

static const char *run_guarded(TestJob *job, void (*body)(void *), void *data) {
  switch (sigsetjmp(*innermost_job, 0)) {
  case 0:
    return guard_run(&job->ctx.guard, body, data) == STOP_NONE ? "" : "stops with no error";
  case SIGVTALRM:
    return "does not end";
  case SIGABRT:
    return "fails an assertion";
  default:
    return "crashes";
  }
}

bool job_try(TestJob *job, void (*body)(void *), void *data) {
  catch_signals();
  sigjmp_buf here, *outer = innermost_job;
  innermost_job = &here;
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = MAX_SECONDS}, NULL);
  const char *stop = run_guarded(job, body, data);
  innermost_job = outer;
  if (!outer)
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){0}, NULL);
  if (!job->error.length)
    job->error = str(stop);
  return !job->error.length;
}

void job_read(TestJob *job, Str program) {
  job->module = parse_module(&job->ctx, program, 1);
  verify(&job->ctx, job->module->root);
  if (job->ctx.error_count)
    guard_stop(&job->ctx.guard, STOP_ERROR);
}

void job_compile(TestJob *job, Str passes) {
  Pipeline pipeline = {.known = pass_table};
  pipeline_parse(&job->ctx, &pipeline, passes);
  pipeline_run(&job->ctx, &pipeline, job->module->root, &(RunOptions){.verify_each = true});
}

Str job_print(TestJob *job, bool generic) {
  Writer out = {&job->ctx.arena};
  print_module(&job->ctx, &out, job->module, (PrintOptions){.generic = generic});
  return writer_result(&out);
}
