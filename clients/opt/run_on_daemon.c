#include "clients/common/request.h"
#include "clients/opt/run.h"

static void on_diagnostic(void *data, const BufdDiagnostic *diagnostic) {
  Run *run = data;
  for (size_t i = 0; i < diagnostic->note_count; i++)
    VEC_PUSH(run->arena, &run->notes, finding_of(&diagnostic->notes[i]));
  run_report(run, finding_of(diagnostic));
}

static void on_output(void *data, const char *piece, size_t size) {
  Run *run = data;
  output_write(&run->output, (Str){piece, size});
}

static void on_restart(void *data) {
  Run *run = data;
  output_rewind(&run->output);
}

static void on_log(void *data, const char *piece, size_t size) {
  Run *run = data;
  print_log(&run->messages, (Str){piece, size});
}

static void on_stats(void *data, const char *json) {
  Run *run = data;
  write_text(&run->stats, json);
}

static bool is_cancelled(void *data) {
  const Run *run = data;
  return *run->invocation->interrupt != STOP_NONE;
}

Verdict run_on_daemon(Run *run) {
  BufdJob job =
      request_describe(run->arena, &run->command, run->dialects.items, run->dialects.count);
  request_set_input(&job, &run->input);
  BufdHandlers handlers = {run,    on_diagnostic,     on_output,
                           on_log, .stats = on_stats, .restart = on_restart};
  if (run->invocation->interrupt)
    handlers.cancelled = is_cancelled;
  BufdClient *client = NULL;
  BufdError error = {0};
  const char *token_file = run->command.token_file;
  BufdTarget target = {.address = run->command.server};
  if (token_file)
    target.token_file = path_in(run->arena, run->invocation->folder, token_file);
  BufdStatus status = bufd_connect(&target, &client, &error);
  if (status == BUFD_OK)
    status = bufd_compile(client, &job, &handlers, &error);
  bufd_close(client);

  if (status == BUFD_OK)
    return VERDICT_COMPILED;
  if (status == BUFD_NOT_COMPILED)
    return VERDICT_FAULTY;
  complain(&run->messages, "%s", error.message);
  return VERDICT_UNFINISHED;
}
