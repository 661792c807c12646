// The command line of a batch, and its steps.
#include "clients/bufd/batch/batch.h"

#include "clients/bufd/commands.h"
#include "clients/common/arguments.h"

#include <stdlib.h>

enum { MOST_CONNECTIONS = 4096, DEFAULT_PATIENCE_SECONDS = 60, DAY_SECONDS = 24 * 3600 };

enum { FOLDER, MANIFEST, BASE, JUNIT, CONNECTIONS, PATIENCE, FLAG_COUNT };

static const HostFlag own_flags[FLAG_COUNT] = {
    [FOLDER] = {"o", "FOLDER", "Write the outputs there"},
    [MANIFEST] = {"manifest", "FILE", "Also take the files that it lists, one on a line"},
    [BASE] = {"base", "FOLDER", "Name each output by its input's path from there"},
    [JUNIT] = {"junit", "FILE", "Write the summary there too, as JUnit XML"},
    [CONNECTIONS] = {"connections", "N", "Jobs under way at once (default: by the server)"},
    [PATIENCE] = {"patience", "SECONDS", "Wait so long for a server to return (default: 60)"},
};

static const char *const shared_flags[] = {
    "pass-pipeline", "p",      "emit",       "mlir-print-op-generic",
    "dialect-file",  "server", "token-file", "priority",
    "deadline-ms",   "help",   "h",          NULL};

typedef struct Program {
  const char *const *arguments;
  size_t argument_count;
  Batch batch;
  Output report;
  int exit_code;
} Program;

static int print_help(Arena *arena, const Host *host) {
  Writer text = {.arena = arena};
  write_text(&text, "usage: bufd batch -o FOLDER [FLAG...] [FILE...]\n\n"
                    "Runs one pipeline on many files, but not on those that are up to date.\n\n");
  command_write_flags(&text, host);
  write_text(&text, "\nPasses may be given as flags too: see 'bufd-opt --help'.\n");
  fputs(writer_result(&text).data, stdout);
  return EXIT_SUCCESS;
}

static bool settle_flags(Batch *batch, const Host *host) {
  const char *const *values = host->values;
  batch->command.output = values[FOLDER];
  batch->manifest = values[MANIFEST];
  batch->base = values[BASE];
  batch->junit = values[JUNIT];
  batch->patience_seconds = DEFAULT_PATIENCE_SECONDS;
  for (uint32_t i = 0; i < host->files.count; i++)
    VEC_PUSH(batch->arena, &batch->files, host->files.items[i]);
  if (!values[FOLDER] || !values[FOLDER][0] || path_is_standard(values[FOLDER]))
    return complain(&batch->messages, "a batch needs an output folder; give -o FOLDER");
  if (!batch->manifest && batch->files.count == 0)
    return complain(&batch->messages, "a batch needs files, or --manifest");
  if (batch->junit && path_is_standard(batch->junit))
    return complain(&batch->messages, "'--junit' takes a file; standard output has the summary");
  return (!values[CONNECTIONS] || read_number("connections", values[CONNECTIONS], 1,
                                              MOST_CONNECTIONS, &batch->connections)) &&
         (!values[PATIENCE] ||
          read_number("patience", values[PATIENCE], 0, DAY_SECONDS, &batch->patience_seconds));
}

static bool describe_job(Batch *batch) {
  size_t count = batch->command.dialect_files.count;
  DescriptionSource *dialects = ARENA_ARRAY(batch->arena, DescriptionSource, count);
  for (size_t i = 0; i < count; i++)
    if (!succeeds(&batch->messages, dialect_read(&dialects[i], batch->arena, NULL,
                                                 batch->command.dialect_files.items[i])))
      return false;
  batch->job = request_describe(batch->arena, &batch->command, dialects, count);
  return recipe_is_sound(batch, dialects, count);
}

static bool write_report(Batch *batch, Output *report) {
  Writer text = {.arena = batch->arena};
  junit_write(&text, batch);
  output_write(report, writer_result(&text));
  return succeeds(&batch->messages, output_commit(report));
}

static bool run_steps(Batch *batch, Output *report) {
  Messages *messages = &batch->messages;
  if (!plan_tasks(batch) || !describe_job(batch) ||
      !succeeds(messages, journal_open(&batch->journal, batch->arena, batch->command.output)) ||
      (batch->junit && !succeeds(messages, output_open(report, batch->arena, NULL, batch->junit))))
    return false;
  Tally *tally = &batch->tally;
  tally_start(tally, batch->tasks.count);
  dispatch_tasks(batch);
  bool reported = !batch->junit || write_report(batch, report);
  print_summary(batch);
  return reported &&
         tally->counts[OUTCOME_COMPILED] + tally->counts[OUTCOME_UP_TO_DATE] == tally->total;
}

static void run_program(void *data) {
  Program *program = data;
  Batch *batch = &program->batch;
  const char *values[FLAG_COUNT] = {0};
  Host host = {own_flags, FLAG_COUNT, shared_flags, values};
  Arguments arguments = {0};
  const char *complaint =
      arguments_expand(batch->arena, NULL, program->arguments, program->argument_count, &arguments);
  if (!complaint)
    complaint =
        command_parse_for(&host, batch->arena, arguments.items, arguments.count, &batch->command);
  bool parsed = succeeds(&batch->messages, complaint);
  if (parsed && batch->command.help)
    program->exit_code = print_help(batch->arena, &host);
  else if (!parsed || !settle_flags(batch, &host))
    program->exit_code = EXIT_USAGE;
  else
    program->exit_code = run_steps(batch, &program->report) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run_batch(int argc, char **argv) {
  Guard guard = {.byte_limit = SIZE_MAX};
  Arena arena = {.guard = &guard};
  Program program = {(const char *const *)argv + 1, (size_t)argc - 1,
                     .batch = {&arena, {.stream = stderr, .program = "bufd"}}};
  output_clean_up_on_signals();
  raise_descriptor_limit();
  if (guard_run(&guard, run_program, &program) != STOP_NONE)
    program.exit_code = fail(EXIT_FAILURE, "out of memory");
  output_discard(&program.report);
  for (uint32_t i = 0; i < program.batch.tasks.count; i++)
    free(program.batch.tasks.items[i].said);
  arena_release(&arena);
  return program.exit_code;
}
