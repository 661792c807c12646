#include "clients/lib/bufd_client.h"
#include "clients/opt/run.h"
#include "protocol/job_flags.h"

#include <inttypes.h>

static Finding finding_of(const BufdDiagnostic *diagnostic) {
  static const Severity severities[] = {[BUFD_SEVERITY_ERROR] = SEVERITY_ERROR,
                                        [BUFD_SEVERITY_WARNING] = SEVERITY_WARNING,
                                        [BUFD_SEVERITY_REMARK] = SEVERITY_REMARK,
                                        [BUFD_SEVERITY_NOTE] = SEVERITY_NOTE};
  Place place = {str(diagnostic->file), diagnostic->line, diagnostic->column,
                 str(diagnostic->json_path)};
  return (Finding){severities[diagnostic->severity], diagnostic->code, place,
                   str(diagnostic->message)};
}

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

// As JSON text, or NULL if the flag is not set.
static const char *option_value(Run *run, const JobFlag *flag) {
  if (!flag->is_budget)
    return *job_flag_field(flag, &run->command.options) ? "true" : NULL;
  const Budget *budget = job_flag_budget(flag, &run->command.options);
  return budget->given ? str_format(run->arena, "%" PRIu64, budget->most).data : NULL;
}

static BufdJob describe_job(Run *run) {
  static const BufdEmit emits[] = {[EMIT_AS_INPUT] = BUFD_EMIT_AS_INPUT,
                                   [EMIT_MLIR] = BUFD_EMIT_MLIR,
                                   [EMIT_GENERIC] = BUFD_EMIT_GENERIC,
                                   [EMIT_JSON] = BUFD_EMIT_JSON};
  VEC(BufdOption) options = {0};
  for (const JobFlag *flag = job_flags; flag->name; flag++) {
    const char *value = option_value(run, flag);
    if (value)
      VEC_PUSH(run->arena, &options, (BufdOption){flag->name, value});
  }
  BufdDialect *dialects = ARENA_ARRAY(run->arena, BufdDialect, run->dialects.count);
  for (uint32_t i = 0; i < run->dialects.count; i++)
    dialects[i] = (BufdDialect){run->dialects.items[i].name.data, run->dialects.items[i].text.data};
  return (BufdJob){.name = run->input.name,
                   .form = run->input.form == INPUT_JSON ? BUFD_FORM_JSON : BUFD_FORM_MLIR,
                   .input = run->input.text.data,
                   .input_size = run->input.text.length,
                   .pipeline = run->command.pipeline,
                   .emit = emits[run->command.emit],
                   .options = options.items,
                   .option_count = options.count,
                   .dialects = dialects,
                   .dialect_count = run->dialects.count,
                   .interactive = run->command.interactive,
                   .deadline_ms = run->command.deadline_ms};
}

Verdict run_on_daemon(Run *run) {
  BufdJob job = describe_job(run);
  BufdHandlers handlers = {run,    on_diagnostic,     on_output,
                           on_log, .stats = on_stats, .restart = on_restart};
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
