// The command line of a batch, and its steps.
#include "clients/bufd/batch/batch.h"

#include "clients/bufd/commands.h"
#include "clients/common/fallback/tool.h"
#include "clients/common/signals.h"
#include "clients/common/statistics.h"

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
  Output junit, stats;
  StopReason stop;
  int exit_code;
} Program;

static int print_help(Arena *arena, const CommandHost *host) {
  Writer text = {.arena = arena};
  write_text(&text, "usage: bufd batch -o FOLDER [FLAG...] [FILE|FOLDER...]\n\n"
                    "Runs one pipeline on many files, but not on those that are up to date.\n"
                    "A folder stands for the .mlir files in it, at any depth.\n\n");
  command_write_flags(&text, host);
  write_text(&text, "\nPasses may be given as flags too: see 'bufd-opt --help'.\n");
  fputs(writer_result(&text).data, stdout);
  return EXIT_SUCCESS;
}

static bool check_flags(Batch *batch) {
  if (!batch->folder || !batch->folder[0] || path_is_standard(batch->folder))
    return complain(&batch->messages, "a batch needs an output folder; give -o FOLDER");
  if (!batch->manifest && batch->files.count == 0)
    return complain(&batch->messages, "a batch needs files, folders or --manifest");
  if (batch->junit && path_is_standard(batch->junit))
    return complain(&batch->messages, "'--junit' takes a file; standard output has the summary");
  if (batch->command.stats_json && path_is_standard(batch->command.stats_json))
    return complain(&batch->messages,
                    "'--stats-json' takes a file; standard output has the summary");
  batch->command.output = batch->folder;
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
  for (size_t i = 0; i < count; i++) {
    if (!succeeds(&batch->messages, dialect_read(&dialects[i], batch->arena, NULL,
                                                 batch->command.dialect_files.items[i])))
      return false;
    VEC_PUSH(batch->arena, &batch->findings.dialects,
             (Source){batch->arena, dialects[i].name, dialects[i].text});
  }
  batch->request = request_of(&batch->command, dialects, count);
  batch->tool_digest = digest_tool(batch);
  return recipe_is_sound(batch);
}

// A SARIF log is one document, so it is made at the end, in the order of the files.
static void gather_results(Batch *batch) {
  for (uint32_t i = 0; i < batch->tasks.count; i++) {
    const Task *task = &batch->tasks.items[i];
    if (task->json.length == 0)
      continue;
    ArenaMark mark = arena_mark(batch->scratch);
    Input input = {0}; // Only columns depend on it, so it does not matter if it has gone.
    input_open(&input, batch->scratch, NULL, task->input);
    batch->source = (Source){batch->scratch, str(task->input), input.text};
    findings_replay(&batch->findings, heap_str(task->json));
    input_close(&input);
    arena_rewind(batch->scratch, mark);
  }
}

static void gather_statistics(Writer *out, const Batch *batch) {
  write_text(out, STATISTICS_START);
  for (uint32_t i = 0; i < batch->tasks.count; i++) {
    const Task *task = &batch->tasks.items[i];
    ArenaMark mark = arena_mark(batch->scratch);
    const cJSON *stats = stat_parse(batch->scratch, heap_str(task->stats));
    statistics_write_items(out, stat_member(stats, "functions"), task->input);
    arena_rewind(batch->scratch, mark);
  }
  write_text(out, STATISTICS_END);
}

static bool open_report(Batch *batch, Output *report, const char *path) {
  return !path || succeeds(&batch->messages, output_open(report, batch->arena, NULL, path));
}

static bool write_report(Batch *batch, Output *report, void (*write)(Writer *, const Batch *)) {
  if (!report->path)
    return true;
  Writer text = {.arena = batch->arena};
  write(&text, batch);
  output_write(report, writer_result(&text));
  return succeeds(&batch->messages, output_commit(report));
}

static bool run_steps(Program *program) {
  Batch *batch = &program->batch;
  if (!plan_tasks(batch) || !describe_job(batch) ||
      !succeeds(&batch->messages, journal_open(&batch->journal, batch->arena, batch->folder)) ||
      !open_report(batch, &program->junit, batch->junit) ||
      !open_report(batch, &program->stats, batch->command.stats_json))
    return false;
  Tally *tally = &batch->tally;
  tally_start(tally, batch->tasks.count, batch->command.format == FORMAT_TEXT);
  dispatch_tasks(batch);
  if (batch->command.format == FORMAT_SARIF)
    gather_results(batch);
  bool reported = write_report(batch, &program->junit, junit_write);
  reported &= write_report(batch, &program->stats, gather_statistics);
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
  batch->source.arena = batch->arena;
  batch->findings =
      (Findings){batch->arena, &batch->messages, batch->command.format, &batch->source};
  findings_start(&batch->findings);
  bool parsed = succeeds(&batch->messages, complaint);
  if (parsed && batch->command.help)
    program->exit_code = print_help(batch->arena, &host);
  else if (!parsed || !check_flags(batch))
    program->exit_code = EXIT_USAGE;
  else
    program->exit_code = run_steps(program) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void conclude(void *data) {
  Program *program = data;
  Batch *batch = &program->batch;
  if (program->stop != STOP_NONE) {
    complain(&batch->messages, "out of memory");
    program->exit_code = EXIT_FAILURE;
  }
  batch->findings.is_misused = program->exit_code == EXIT_USAGE;
  findings_finish(&batch->findings, program->exit_code == EXIT_SUCCESS);
}

int run_batch(int argc, char **argv) {
  Guard guard = {.byte_limit = SIZE_MAX};
  Arena arena = {.guard = &guard}, scratch = {.guard = &guard};
  Program program = {(const char *const *)argv + 1, (size_t)argc - 1,
                     .batch = {&arena, &scratch, {.stream = stderr, .program = "bufd"}}};
  clean_up_on_signals();
  raise_descriptor_limit();
  program.stop = guard_run(&guard, run_program, &program);
  if (guard_run(&guard, conclude, &program) != STOP_NONE)
    program.exit_code = fail(EXIT_FAILURE, "out of memory");
  output_discard(&program.junit);
  output_discard(&program.stats);
  for (uint32_t i = 0; i < program.batch.tasks.count; i++)
    task_release(&program.batch.tasks.items[i]);
  arena_release(&scratch);
  arena_release(&arena);
  return program.exit_code;
}
