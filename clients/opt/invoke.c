#include "clients/opt/invoke.h"

#include "clients/common/arguments.h"
#include "clients/common/request.h"
#include "clients/opt/run.h"
#include "clients/opt/side_files.h"
#include "protocol/wire/version.h"

// What must be let go of, even if memory runs out.
typedef struct Attempt {
  Run run;
  SideFiles side_files;
  StopReason stop;
  bool succeeded;
} Attempt;

static bool may_read(Run *run, const char *path) {
  return !path_is_standard(path) || run->invocation->owns_process ||
         complain(&run->messages, "standard input is not available here; name a file");
}

static bool open_input(Run *run, Input *input, const char *path) {
  return may_read(run, path) &&
         succeeds(&run->messages, input_open(input, run->arena, run->invocation->folder, path));
}

static bool describe_self(Run *run) {
  Writer text = {.arena = run->arena};
  if (run->command.help)
    command_write_help(&text);
  else
    write_text(&text, "bufd-opt " BUFD_VERSION "\n");
  if (!run->invocation->owns_process) {
    print_log(&run->messages, writer_result(&text));
    return true;
  }
  return run_open_output(run, &run->output, "-") && run_commit_text(run, &run->output, &text);
}

static bool read_dialect_file(Run *run, const char *path) {
  if (path_is_standard(path) && path_is_standard(run->command.input))
    return complain(&run->messages, "standard input cannot be both the module and a dialect file");
  DescriptionSource source;
  if (!may_read(run, path) ||
      !succeeds(&run->messages, dialect_read(&source, run->arena, run->invocation->folder, path)))
    return false;
  VEC_PUSH(run->arena, &run->dialects, source);
  VEC_PUSH(run->arena, &run->findings.dialects, (Source){run->arena, source.name, source.text});
  return true;
}

static bool read_dialect_files(Run *run) {
  for (uint32_t i = 0; i < run->command.dialect_files.count; i++)
    if (!read_dialect_file(run, run->command.dialect_files.items[i]))
      return false;
  return true;
}

static bool compile(Run *run, SideFiles *side_files) {
  if (!read_dialect_files(run) || !open_input(run, &run->input, run->command.input) ||
      !run_open_output(run, &run->output, run->command.output) || !side_files_open(side_files, run))
    return false;
  run->stats.arena = run->arena;
  run->source = (Source){run->arena, str(run->input.name), run->input.text};
  Verdict verdict = run->command.in_process ? run_in_process(run) : run_on_daemon(run);
  if (!side_files_finish(side_files, run, verdict))
    return false;

  // Like mlir-opt, show the parts that compiled, but keep no file of them.
  bool shows_parts = verdict == VERDICT_FAULTY && run->command.options.split_input_file &&
                     output_is_standard(&run->output);
  return (verdict == VERDICT_COMPILED || shows_parts) &&
         succeeds(&run->messages, output_commit(&run->output)) && verdict == VERDICT_COMPILED;
}

static bool read_command(Run *run) {
  const Invocation *invocation = run->invocation;
  Command *command = &run->command;
  Arguments arguments = {0};
  const char *unread = arguments_expand(run->arena, invocation->folder, invocation->arguments,
                                        invocation->argument_count, &arguments);
  const char *wrong =
      command_parse(run->arena, arguments.count ? arguments.items : invocation->arguments,
                    arguments.count, command);
  command->in_process |= invocation->shuns_daemon && !command->server && !command->deadline_ms;
  run->findings = (Findings){run->arena, &run->messages, command->format, &run->source};
  findings_start(&run->findings);
  return succeeds(&run->messages, unread ? unread : wrong);
}

static void attempt_command(void *data) {
  Attempt *attempt = data;
  Run *run = &attempt->run;
  if (read_command(run))
    attempt->succeeded = run->command.help || run->command.version
                             ? describe_self(run)
                             : compile(run, &attempt->side_files);
}

static void conclude(void *data) {
  Attempt *attempt = data;
  if (attempt->stop != STOP_NONE)
    complain(&attempt->run.messages, "out of memory");
  findings_finish(&attempt->run.findings, attempt->succeeded);
}

bool invoke(const Invocation *invocation) {
  Guard guard = {.byte_limit = SIZE_MAX};
  Arena arena = {.guard = &guard};
  Attempt attempt = {.run = {&arena, invocation, .messages = {invocation->messages}}};
  attempt.stop = guard_run(&guard, attempt_command, &attempt);
  if (guard_run(&guard, conclude, &attempt) != STOP_NONE)
    attempt.succeeded = complain(&(Messages){invocation->messages}, "out of memory");
  side_files_discard(&attempt.side_files);
  output_discard(&attempt.run.output);
  input_close(&attempt.run.input);
  arena_release(&arena);
  return attempt.succeeded;
}
