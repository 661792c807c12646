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

  const char *last_words; // Why the task is given up. If set, no job is run.

  Arena arena;
  Messages json, text; // They write the task's members of those names.
  Findings findings;
  Writer stats;
  Input input, record;
  Source source;
  Output output;
} Attempt;

static void on_finding(void *data, const Finding *finding) {
  findings_add(&((Attempt *)data)->findings, finding);
}

static void on_output(void *data, Str piece) {
  output_write(&((Attempt *)data)->output, piece);
}

static void on_log(void *data, Str piece) {
  print_log(&((Attempt *)data)->json, piece);
}

static void on_stats(void *data, Str json) {
  Attempt *attempt = data;
  if (attempt->batch->request.options.stats)
    write_str(&attempt->stats, json);
}

// An output that is a link is not one that a batch has made.
static bool digest_add_output(Digest *digest, Arena *arena, const char *path) {
  struct stat status;
  return lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
         digest_add_file(digest, arena, path);
}

// A record is a line of statistics, and then the diagnostics. If it is up to date, they count as
// this attempt's.
static bool is_up_to_date(Attempt *attempt, Digest digest) {
  const Task *task = attempt->task;
  const Journal *journal = &attempt->batch->journal;
  Arena *arena = &attempt->arena;
  input_open(&attempt->record, arena, NULL, journal_record_path(journal, arena, task->name));
  Str record = attempt->record.text;
  digest = digest_add(digest, record);
  if (!digest_add_output(&digest, arena, task->output) || !journal_has(journal, task->name, digest))
    return false;
  if (record.length > 0)
    write_str(&attempt->stats, str_split(&record, '\n'));
  if (record.length > 0)
    fwrite(record.data, 1, record.length, attempt->json.stream);
  return true;
}

// Gives what the record should hold. If it cannot be written, the job is done again next time.
static Str save_record(Attempt *attempt) {
  Arena *arena = &attempt->arena;
  const char *path = journal_record_path(&attempt->batch->journal, arena, attempt->task->name);
  unlink(path);
  fflush(attempt->json.stream);
  if (attempt->stats.length == 0 && attempt->task->json.length == 0)
    return str("");
  Str record =
      str_format(arena, "%s\n%s", writer_result(&attempt->stats).data, attempt->task->json.data);
  make_parents(arena, path);
  FILE *file = fopen(path, "we");
  if (file) {
    fwrite(record.data, 1, record.length, file);
    fclose(file);
  }
  return record;
}

// Whatever has the output's name is replaced, and never written through: it may be a link.
static bool publish(Attempt *attempt, const char *draft, Digest digest) {
  const Task *task = attempt->task;
  digest = digest_add(digest, save_record(attempt));
  if (digest_add_file(&digest, &attempt->arena, draft))
    journal_add(&attempt->batch->journal, task->name, digest);
  if (rename(draft, task->output) == 0)
    return true;
  make_parents(&attempt->arena, task->output);
  if (rename(draft, task->output) == 0)
    return true;
  complain(&attempt->json, "cannot write '%s': %s", task->output, strerror(errno));
  unlink(draft);
  return false;
}

static Outcome compile(Attempt *attempt) {
  const Batch *batch = attempt->batch;
  const Task *task = attempt->task;
  Arena *arena = &attempt->arena;
  if (!succeeds(&attempt->json, input_open(&attempt->input, arena, NULL, task->input)))
    return OUTCOME_UNFINISHED;
  attempt->source.text = attempt->input.text;
  JobRequest request = batch->request;
  request_set_input(&request, &attempt->input);
  BufdJob job = request_for_daemon(arena, &request);
  Digest digest = digest_add(digest_job(&job, attempt->build),
                             (Str){(const char *)&batch->tool_digest, sizeof(Digest)});
  if (is_up_to_date(attempt, digest))
    return OUTCOME_UP_TO_DATE;

  // Drafts lie in the journal's folder, so that not even SIGKILL leaves one among the outputs.
  const char *draft =
      str_format(arena, "%s/%td", batch->journal.folder, task - batch->tasks.items).data;
  if (!succeeds(&attempt->json, output_open(&attempt->output, arena, NULL, draft)))
    return OUTCOME_UNFINISHED;
  Driver driver = {arena, &batch->command, .client = attempt->client,
                   .isolate = task->retry.losses > 0};
  Verdict verdict = driver_compile(
      &driver, &request, &(Receiver){attempt, on_finding, on_output, NULL, on_log, on_stats});
  attempt->status = driver.status;
  *attempt->error = driver.error;
  if (driver.status != BUFD_OK)
    return OUTCOME_NOT_RUN;
  if (driver.trouble)
    complain(&attempt->json, "%s: %s", task->input, driver.trouble);
  if (verdict != VERDICT_COMPILED)
    return verdict == VERDICT_FAULTY ? OUTCOME_FAULTY : OUTCOME_UNFINISHED;
  return succeeds(&attempt->json, output_commit(&attempt->output)) &&
                 publish(attempt, draft, digest)
             ? OUTCOME_COMPILED
             : OUTCOME_UNFINISHED;
}

static void tell_statistics(Attempt *attempt) {
  const Command *command = &attempt->batch->command;
  Task *task = attempt->task;
  Arena *arena = &attempt->arena;
  if (attempt->stats.length == 0)
    return;
  Str stats = writer_result(&attempt->stats);
  if (command->stats_json) {
    task->stats = (HeapText){strdup(stats.data), stats.length};
    if (!task->stats.data)
      guard_starve(arena->guard);
  }
  const cJSON *functions =
      command->print_stats ? stat_member(stat_parse(arena, stats), "functions") : NULL;
  if (functions) {
    print_line(&attempt->json, str_format(arena, "%s:", task->input));
    statistics_print_table(&attempt->json, arena, functions);
  }
}

// All is said in JSON first, since that can be kept and turned into each other format.
static void run_attempt(void *data) {
  Attempt *attempt = data;
  Task *task = attempt->task;
  Arena *arena = attempt->stats.arena = &attempt->arena;
  attempt->source = (Source){arena, str(task->input)};
  attempt->findings = (Findings){arena, &attempt->json, FORMAT_JSON, &attempt->source};
  findings_start(&attempt->findings);
  if (attempt->last_words)
    complain(&attempt->json, "%s: %s", task->input, attempt->last_words);
  else
    task->outcome = compile(attempt);
  tell_statistics(attempt);
  findings_finish(&attempt->findings, true);
  fflush(attempt->json.stream);
  if (attempt->batch->command.format == FORMAT_TEXT || attempt->batch->junit)
    findings_replay(&(Findings){arena, &attempt->text, FORMAT_TEXT, &attempt->source},
                    heap_str(task->json));
}

static void release(HeapText *text) {
  free(text->data);
  *text = (HeapText){0};
}

void task_release(Task *task) {
  release(&task->json);
  release(&task->text);
  release(&task->stats);
}

// Messages are held back, so that those of one file stay together and none is printed twice. The
// stream is NULL if there is no memory.
static Messages hold_messages(HeapText *text) {
  return (Messages){.stream = open_memstream(&text->data, &text->length), .program = "bufd"};
}

static BufdStatus make_attempt(Attempt attempt) {
  Task *task = attempt.task;
  Guard guard = {.byte_limit = SIZE_MAX};
  attempt.arena.guard = &guard;
  attempt.json = hold_messages(&task->json);
  attempt.text = hold_messages(&task->text);
  task->outcome = OUTCOME_UNFINISHED;
  if (!attempt.json.stream || !attempt.text.stream ||
      guard_run(&guard, run_attempt, &attempt) != STOP_NONE) {
    // It may have been amid a reply, so the connection is of no more use.
    *attempt.error = (BufdError){.message = "out of memory"};
    attempt.status = BUFD_SYSTEM_ERROR;
  }
  output_discard(&attempt.output);
  input_close(&attempt.input);
  input_close(&attempt.record);
  arena_release(&attempt.arena);
  if (attempt.json.stream)
    fclose(attempt.json.stream);
  if (attempt.text.stream)
    fclose(attempt.text.stream);
  if (attempt.status != BUFD_OK)
    task_release(task);
  return attempt.status;
}

BufdStatus task_attempt(Batch *batch, Task *task, BufdClient *client, const char *build,
                        BufdError *error) {
  double started = monotonic_seconds();
  BufdStatus status = make_attempt((Attempt){batch, task, client, build, error});
  task->seconds = monotonic_seconds() - started;
  return status;
}

void task_give_up(Batch *batch, Task *task, const char *reason) {
  make_attempt((Attempt){batch, task, .error = &(BufdError){0}, .last_words = reason});
}

void task_finish(Batch *batch, Task *task) {
  if (task->outcome >= OUTCOME_FAULTY)
    unlink(task->output);
  DiagnosticsFormat format = batch->command.format;
  Str said = heap_str(format == FORMAT_TEXT ? task->text : task->json);
  tally_add(&batch->tally, task->outcome, format == FORMAT_SARIF ? str("") : said);
  if (format != FORMAT_SARIF)
    release(&task->json);
  if (!batch->junit)
    release(&task->text);
}
