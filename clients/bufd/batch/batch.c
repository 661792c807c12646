// The command line of a batch, and its steps.
#include "clients/bufd/batch/batch.h"

#include "clients/bufd/commands.h"
#include "clients/common/fallback/tool.h"
#include "clients/common/signals.h"

#include <stdlib.h>

enum { MOST_CONNECTIONS = 4096, DAY_SECONDS = 24 * 3600 };

#define FIELD(member) offsetof(Batch, member)

static const Flag own_flags[] = {
    {"o", FLAG_TEXT, FIELD(folder), "FOLDER", "Write the outputs there"},
    {"manifest", FLAG_TEXT, FIELD(manifest), "FILE",
     "Also take the files that it lists, one on a line"},
    {"base", FLAG_TEXT, FIELD(base), "FOLDER", "Name each output by its input's path from there"},
    {"junit", FLAG_TEXT, FIELD(junit), "FILE", "Write the summary there too, as JUnit XML"},
    {"connections", FLAG_NUMBER, FIELD(connections), "N",
     "Jobs under way at once (default: by the server)", .lowest = 1, .highest = MOST_CONNECTIONS},
    {"patience", FLAG_NUMBER, FIELD(patience_seconds), "SECONDS",
     "Wait so long for a server to return", .highest = DAY_SECONDS, .preset = "60"},
    {0},
};

typedef struct Program {
  const char *const *arguments;
  size_t argument_count;
  Batch batch;
  Output report;
  int exit_code;
} Program;

static int print_help(Arena *arena, const CommandHost *host) {
  Writer text = {.arena = arena};
  write_text(&text, "usage: bufd batch -o FOLDER [FLAG...] [FILE...]\n\n"
                    "Runs one pipeline on many files, but not on those that are up to date.\n\n");
  command_write_flags(&text, host);
  write_text(&text, "\nPasses may be given as flags too: see 'bufd-opt --help'.\n");
  fputs(writer_result(&text).data, stdout);
  return EXIT_SUCCESS;
}

static bool check_flags(Batch *batch) {
  if (!batch->folder || !batch->folder[0] || path_is_standard(batch->folder))
    return complain(&batch->messages, "a batch needs an output folder; give -o FOLDER");
  if (!batch->manifest && batch->files.count == 0)
    return complain(&batch->messages, "a batch needs files, or --manifest");
  if (batch->junit && path_is_standard(batch->junit))
    return complain(&batch->messages, "'--junit' takes a file; standard output has the summary");
  return true;
}

static Digest digest_tool(Batch *batch) {
  const Command *command = &batch->command;
  Digest digest = digest_add((Digest){0}, str(command->fallback ? "tool" : ""));
  TextVec files = tool_files(&(Driver){batch->arena, command});
  for (uint32_t i = 0; i < files.count; i++)
    digest_add_file(&digest, batch->arena, files.items[i]);
  for (uint32_t i = 0; command->fallback && i < command->tool_flags.count; i++)
    digest = digest_add(digest, str(command->tool_flags.items[i].text));
  return digest;
}

static bool describe_job(Batch *batch) {
  size_t count = batch->command.dialect_files.count;
  DescriptionSource *dialects = ARENA_ARRAY(batch->arena, DescriptionSource, count);
  for (size_t i = 0; i < count; i++)
    if (!succeeds(&batch->messages, dialect_read(&dialects[i], batch->arena, NULL,
                                                 batch->command.dialect_files.items[i])))
      return false;
  batch->request = request_of(&batch->command, dialects, count);
  batch->tool_digest = digest_tool(batch);
  return recipe_is_sound(batch);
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
      !succeeds(messages, journal_open(&batch->journal, batch->arena, batch->folder)) ||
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
  CommandHost host = {own_flags, batch, &batch->files};
  const char *complaint = driver_read_command(&(Driver){batch->arena}, &host, program->arguments,
                                              program->argument_count, &batch->command);
  bool parsed = succeeds(&batch->messages, complaint);
  if (parsed && batch->command.help)
    program->exit_code = print_help(batch->arena, &host);
  else if (!parsed || !check_flags(batch))
    program->exit_code = EXIT_USAGE;
  else
    program->exit_code = run_steps(batch, &program->report) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run_batch(int argc, char **argv) {
  Guard guard = {.byte_limit = SIZE_MAX};
  Arena arena = {.guard = &guard};
  Program program = {(const char *const *)argv + 1, (size_t)argc - 1,
                     .batch = {&arena, {.stream = stderr, .program = "bufd"}}};
  clean_up_on_signals();
  raise_descriptor_limit();
  if (guard_run(&guard, run_program, &program) != STOP_NONE)
    program.exit_code = fail(EXIT_FAILURE, "out of memory");
  output_discard(&program.report);
  for (uint32_t i = 0; i < program.batch.tasks.count; i++)
    free(program.batch.tasks.items[i].said);
  arena_release(&arena);
  return program.exit_code;
}
