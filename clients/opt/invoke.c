#include "clients/opt/invoke.h"

#include "clients/common/fallback/tool.h"
#include "clients/common/request.h"
#include "clients/opt/run.h"
#include "clients/opt/side_files.h"
#include "core/dialects/dialects.h"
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

static void write_dialects(Writer *out) {
  write_text(out, "Available Dialects: ");
  for (const Dialect *const *dialect = builtin_dialects; *dialect; dialect++) {
    write_text(out, dialect == builtin_dialects ? "" : ",");
    write_text(out, (*dialect)->name);
  }
  write_char(out, '\n');
}

static bool describes_self(const Command *command) {
  return command->help || command->version || command->list_passes || command->show_dialects;
}

// With a fallback tool, its passes are there besides bufd's, and it has all of bufd's dialects.
static bool write_description(Run *run, Writer *out) {
  const Command *command = &run->command;
  if (command->help)
    command_write_help(out);
  else if (command->version)
    write_text(out, "bufd-opt " BUFD_VERSION "\n");
  else if (command->list_passes)
    command_write_passes(out);
  else if (!command->fallback)
    write_dialects(out);
  if (command->help || command->version || !command->fallback)
    return true;
  Str answer;
  if (!tool_ask(&run->driver, command->list_passes ? "--list-passes" : "--show-dialects", &answer))
    return succeeds(&run->messages, run->driver.trouble);
  write_str(out, answer);
  return true;
}

static bool describe_self(Run *run) {
  Writer text = {.arena = run->arena};
  if (!write_description(run, &text))
    return false;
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
  Verdict verdict = run_job(run);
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
  run->driver = (Driver){run->arena, command, invocation->folder, invocation->interrupt};
  const char *wrong = driver_read_command(&run->driver, NULL, invocation->arguments,
                                          invocation->argument_count, command);
  command->in_process |= invocation->shuns_daemon && !command->server && !command->deadline_ms;
  run->findings = (Findings){run->arena, &run->messages, command->format, &run->source};
  findings_start(&run->findings);
  return succeeds(&run->messages, wrong);
}

static void attempt_command(void *data) {
  Attempt *attempt = data;
  Run *run = &attempt->run;
  if (read_command(run))
    attempt->succeeded =
        describes_self(&run->command) ? describe_self(run) : compile(run, &attempt->side_files);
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
