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

static void on_finding(void *data, const Finding *finding) {
  Attempt *attempt = data;
  print_finding(&attempt->messages, &attempt->source, finding);
}

static void on_output(void *data, Str piece) {
  Attempt *attempt = data;
  output_write(&attempt->output, piece);
}

static void on_log(void *data, Str piece) {
  Attempt *attempt = data;
  print_log(&attempt->messages, piece);
}

static void on_stats(void *data, Str json) {
  Attempt *attempt = data;
  if (!attempt->batch->command.print_stats)
    return;
  const cJSON *functions =
      stat_member(json_parse(&attempt->arena, json, &(JsonError){0}), "functions");
  if (!functions)
    return;
  print_line(&attempt->messages, str_format(&attempt->arena, "%s:", attempt->task->input));
  statistics_print_table(&attempt->messages, &attempt->arena, functions);
}

// An output that is a link is not one that a batch has made.
static bool digest_add_output(Digest *digest, Arena *arena, const char *path) {
  struct stat status;
  return lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
         digest_add_file(digest, arena, path);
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
  JobRequest request = batch->request;
  request_set_input(&request, &attempt->input);
  BufdJob job = request_for_daemon(arena, &request);
  Digest digest = digest_add(digest_job(&job, attempt->build),
                             (Str){(const char *)&batch->tool_digest, sizeof(Digest)});
  Digest found = digest;
  if (digest_add_output(&found, arena, task->output) &&
      journal_has(&batch->journal, task->name, found))
    return OUTCOME_UP_TO_DATE;

  // Drafts lie in the journal's folder, so that not even SIGKILL leaves one among the outputs.
  const char *draft =
      str_format(arena, "%s/%td", batch->journal.folder, task - batch->tasks.items).data;
  if (!succeeds(&attempt->messages, output_open(&attempt->output, arena, NULL, draft)))
    return OUTCOME_UNFINISHED;
  attempt->source = (Source){arena, str(attempt->input.name), attempt->input.text};
  Driver driver = {arena, &batch->command, .client = attempt->client};
  Verdict verdict = driver_compile(
      &driver, &request, &(Receiver){attempt, on_finding, on_output, NULL, on_log, on_stats});
  attempt->status = driver.status;
  *attempt->error = driver.error;
  if (driver.status != BUFD_OK)
    return OUTCOME_NOT_RUN;
  if (driver.trouble)
    complain(&attempt->messages, "%s: %s", task->input, driver.trouble);
  if (verdict != VERDICT_COMPILED)
    return verdict == VERDICT_FAULTY ? OUTCOME_FAULTY : OUTCOME_UNFINISHED;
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
