#include "tests/fuzz/attempt.h"

#include "clients/opt/report/report.h"
#include "core/passes/pass.h"

#include <stdio.h>
#include <stdlib.h>

// Inputs are a few kilobytes, so a job that needs more than this has found a blow-up.
enum { JOB_BYTES = 256 << 20, POOL_BYTES = 8 << 20 };

typedef struct Listener {
  Attempt *attempt;
  Writer output, stats;
} Listener;

void fault(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("fault: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  abort();
}

// Copying the text lets ASan see whether it is still there.
static void on_diagnostic(void *data, const Diagnostic *diagnostic) {
  Attempt *attempt = ((Listener *)data)->attempt;
  const Place *place = &diagnostic->place;
  Str text = str_format(attempt->arena, "%u:%u: %s %s: %s", place->line, place->column,
                        str_copy(attempt->arena, place->file).data,
                        str_copy(attempt->arena, place->json_path).data,
                        str_copy(attempt->arena, diagnostic->message).data);
  if (diagnostic->severity == SEVERITY_ERROR && !attempt->error.data)
    attempt->error = text;
  for (uint32_t i = 0; i < diagnostic->notes.count; i++)
    on_diagnostic(data, &diagnostic->notes.items[i]);
}

static void on_output(void *data, Str piece) {
  write_str(&((Listener *)data)->output, piece);
}

static void on_log(void *data, Str piece) {
  (void)data;
  (void)piece;
}

static void on_stats(void *data, Str piece) {
  write_str(&((Listener *)data)->stats, piece);
}

static void on_progress(void *data, const char *stage) {
  Attempt *attempt = ((Listener *)data)->attempt;
  attempt->verifying = strcmp(stage, "verify") == 0;
  for (const Pass *const *pass = pass_table; *pass; pass++)
    if ((*pass)->name == stage)
      attempt->pass = stage;
}

static void make_report(Attempt *attempt, Str stats) {
  const JobRequest *request = &attempt->request;
  JsonError error;
  const cJSON *functions = json_parse(attempt->arena, stats, &error);
  if (!functions)
    fault("the statistics are not JSON: %s\n%s", error.reason, stats.data);
  if (!request->options.stats_details)
    return;
  Writer page = {.arena = attempt->arena};
  Source source = {attempt->arena, request->name, request->input};
  report_write(&page, functions, &(Command){.input = "input", .options = request->options},
               &source);
}

void attempt_run(Attempt *attempt) {
  static ChunkPool pool = {.byte_limit = POOL_BYTES};
  const JobRequest *request = &attempt->request;
  Listener listener = {attempt, {.arena = attempt->arena}, {.arena = attempt->arena}};
  JobSink sink = {&listener, on_diagnostic, on_output, on_log, on_progress, on_stats};
  Context ctx;
  context_init(&ctx, &pool);
  ctx.guard.byte_limit = JOB_BYTES;
  if (attempt->nesting_limit)
    ctx.guard.nesting_limit = attempt->nesting_limit;
  attempt->stop = job_run(&ctx, request, &sink);
  context_release(&ctx);
  attempt->output = writer_result(&listener.output);

  if (attempt->stop == STOP_MEMORY)
    fault("the job ran out of memory, after %s", attempt->pass ? attempt->pass : "no pass");
  if ((attempt->stop == STOP_NONE) == (attempt->error.data != NULL))
    fault("the job ended with %d, and its error is: %.*s", attempt->stop, STR_ARG(attempt->error));
  bool one_module = !request->options.split_input_file && !request->options.verify_diagnostics;
  if (attempt->stop == STOP_ERROR && attempt->pass && attempt->verifying && one_module &&
      !request->dialect_count)
    fault("%s left invalid IR: %s\nin %.*s", attempt->pass, attempt->error.data,
          STR_ARG(request->pipeline));
  if (listener.stats.length && attempt->stop == STOP_NONE)
    make_report(attempt, writer_result(&listener.stats));
}

void attempt_read_back(const Attempt *attempt) {
  const JobRequest *first = &attempt->request;
  bool json =
      first->emit == EMIT_JSON || (first->emit == EMIT_AS_INPUT && first->form == INPUT_JSON);
  // Printing spells out some levels that the input may leave implicit, such as the root.
  Attempt again = {attempt->arena, .nesting_limit = 4 * DEFAULT_NESTING_LIMIT};
  again.request = (JobRequest){
      .name = str("output"),
      .form = json ? INPUT_JSON : INPUT_MLIR,
      .input = attempt->output,
      .emit = EMIT_MLIR,
      .options.allow_unregistered_dialect = first->options.allow_unregistered_dialect,
      .dialects = first->dialects,
      .dialect_count = first->dialect_count,
  };
  attempt_run(&again);
  if (again.stop != STOP_NONE)
    fault("the output does not read back: %s\nafter '%.*s':\n%s", again.error.data,
          STR_ARG(first->pipeline), attempt->output.data);
}
