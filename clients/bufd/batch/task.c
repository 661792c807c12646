// One file, from its input to its output.
#include "clients/bufd/batch/batch.h"
#include "clients/common/statistics.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct Attempt {
  Batch *batch;
  Task *task;
  BufdClient *client;
  const char *build;
  BufdError *error;
  BufdStatus status;

  Arena arena;
  Messages messages;
  Input input;
  Source source;
  Output output;
} Attempt;

static void on_diagnostic(void *data, const BufdDiagnostic *diagnostic) {
  Attempt *attempt = data;
  Finding finding = finding_of(diagnostic);
  print_diagnostic(&attempt->messages, &attempt->source, finding.severity, finding.place,
                   finding.message);
  for (size_t i = 0; i < diagnostic->note_count; i++)
    on_diagnostic(attempt, &diagnostic->notes[i]);
}

static void on_output(void *data, const char *piece, size_t size) {
  Attempt *attempt = data;
  output_write(&attempt->output, (Str){piece, size});
}

static void on_log(void *data, const char *piece, size_t size) {
  Attempt *attempt = data;
  print_log(&attempt->messages, (Str){piece, size});
}

static void on_stats(void *data, const char *json) {
  Attempt *attempt = data;
  if (!attempt->batch->command.print_stats)
    return;
  const cJSON *functions =
      stat_member(json_parse(&attempt->arena, str(json), &(JsonError){0}), "functions");
  if (!functions)
    return;
  print_line(&attempt->messages, str_format(&attempt->arena, "%s:", attempt->task->input));
  statistics_print_table(&attempt->messages, &attempt->arena, functions);
}

// Adds what a regular file holds. False if there is no such file to read.
static bool digest_add_file(Digest *digest, Arena *arena, const char *path) {
  struct stat status;
  Input file;
  if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode) || input_open(&file, arena, NULL, path))
    return false;
  *digest = digest_add(*digest, file.text);
  input_close(&file);
  return true;
}

// Whatever has the output's name is replaced, and never written through: it may be a link.
static bool publish(Attempt *attempt, const char *draft, Digest digest) {
  const Task *task = attempt->task;
  if (digest_add_file(&digest, &attempt->arena, draft))
    journal_add(&attempt->batch->journal, task->name, digest);
  if (rename(draft, task->output) == 0)
    return true;
  make_parents(&attempt->arena, task->output);
  if (rename(draft, task->output) == 0)
    return true;
  complain(&attempt->messages, "cannot write '%s': %s", task->output, strerror(errno));
  unlink(draft);
  return false;
}

static Outcome compile(Attempt *attempt) {
  const Batch *batch = attempt->batch;
  const Task *task = attempt->task;
  Arena *arena = &attempt->arena;
  if (!succeeds(&attempt->messages, input_open(&attempt->input, arena, NULL, task->input)))
    return OUTCOME_UNFINISHED;
  BufdJob job = batch->job;
  request_set_input(&job, &attempt->input);
  Digest digest = digest_job(&job, attempt->build), found = digest;
  if (digest_add_file(&found, arena, task->output) &&
      journal_has(&batch->journal, task->name, found))
    return OUTCOME_UP_TO_DATE;

  // Drafts lie in the journal's folder, so that not even SIGKILL leaves one among the outputs.
  const char *draft =
      str_format(arena, "%s/%td", batch->journal.folder, task - batch->tasks.items).data;
  if (!succeeds(&attempt->messages, output_open(&attempt->output, arena, NULL, draft)))
    return OUTCOME_UNFINISHED;
  attempt->source = (Source){arena, str(attempt->input.name), attempt->input.text};
  BufdHandlers handlers = {attempt, on_diagnostic, on_output, on_log, .stats = on_stats};
  BufdStatus status = bufd_compile(attempt->client, &job, &handlers, attempt->error);
  if (status == BUFD_NOT_COMPILED)
    return OUTCOME_FAULTY;
  attempt->status = status;
  if (status != BUFD_OK)
    return OUTCOME_NOT_RUN;
  return succeeds(&attempt->messages, output_commit(&attempt->output)) &&
                 publish(attempt, draft, digest)
             ? OUTCOME_COMPILED
             : OUTCOME_UNFINISHED;
}

static void run_attempt(void *data) {
  Attempt *attempt = data;
  attempt->task->outcome = compile(attempt);
}

static void forget_messages(Task *task) {
  free(task->said);
  task->said = NULL;
  task->said_bytes = 0;
}

// Messages are held back, so that those of one file stay together and none is printed twice. The
// stream is NULL if there is no memory.
static Messages start_messages(Task *task) {
  return (Messages){.stream = open_memstream(&task->said, &task->said_bytes), .program = "bufd"};
}

BufdStatus task_attempt(Batch *batch, Task *task, BufdClient *client, const char *build,
                        BufdError *error) {
  Guard guard = {.byte_limit = SIZE_MAX};
  Attempt attempt = {
      batch, task, client, build, error, .arena.guard = &guard, .messages = start_messages(task)};
  task->outcome = OUTCOME_UNFINISHED;
  if (!attempt.messages.stream)
    return BUFD_OK;
  double started = monotonic_seconds();
  if (guard_run(&guard, run_attempt, &attempt) != STOP_NONE) {
    // It may have been amid a reply, so the connection is of no more use.
    *error = (BufdError){.message = "out of memory"};
    attempt.status = BUFD_SYSTEM_ERROR;
  }
  task->seconds = monotonic_seconds() - started;
  output_discard(&attempt.output);
  input_close(&attempt.input);
  arena_release(&attempt.arena);
  fclose(attempt.messages.stream);
  if (attempt.status != BUFD_OK)
    forget_messages(task);
  return attempt.status;
}

void task_give_up(Task *task, const char *reason) {
  task->outcome = OUTCOME_UNFINISHED;
  Messages messages = start_messages(task);
  if (!messages.stream)
    return;
  complain(&messages, "%s: %s", task->input, reason);
  fclose(messages.stream);
}

void task_finish(Batch *batch, Task *task) {
  if (task->outcome >= OUTCOME_FAULTY)
    unlink(task->output);
  tally_add(&batch->tally, task);
  if (!batch->junit)
    forget_messages(task);
}
