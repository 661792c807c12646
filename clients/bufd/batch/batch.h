// `bufd batch`: many files through one pipeline. docs/batch.md is its manual.
//
// The main thread makes the plan. Then each connection has a thread, which takes tasks from a
// queue. A task belongs to the thread that took it; the rest is constant unless it says otherwise.
#ifndef BUFD_CLIENTS_BUFD_BATCH_BATCH_H
#define BUFD_CLIENTS_BUFD_BATCH_BATCH_H

#include "clients/bufd/batch/journal.h"
#include "clients/common/driver.h"
#include "clients/common/findings.h"
#include "clients/common/output.h"
#include "clients/common/request.h"

#include <pthread.h>
#include <sys/queue.h>

typedef enum Outcome {
  OUTCOME_NOT_RUN,
  OUTCOME_COMPILED,
  OUTCOME_UP_TO_DATE,
  OUTCOME_FAULTY,     // The compiler found errors.
  OUTCOME_UNFINISHED, // A file or the server was the trouble.
  OUTCOME_COUNT,
} Outcome;

// Bytes from malloc.
typedef struct HeapText {
  char *data;
  size_t length;
} HeapText;

static inline Str heap_str(HeapText text) {
  return text.data ? (Str){text.data, text.length} : str("");
}

typedef struct Task {
  const char *input;  // As it is opened, and as diagnostics name it.
  const char *name;   // Of the output, within the output folder.
  const char *output; // As it is opened.
  Outcome outcome;
  double seconds; // Of the last attempt.
  // Once the task has ended, only those that a report needs are kept.
  HeapText json;      // All that it has said, as in --diagnostics-format=json.
  HeapText text;      // The same for people.
  HeapText stats;     // Like a response's "stats".
  unsigned shortages; // Attempts that the server had no memory for.
  BufdRetry retry;
  STAILQ_ENTRY(Task) link;
} Task;

// What has ended so far. Any thread may call tally_add.
typedef struct Tally {
  pthread_mutex_t lock; // Also over standard error.
  size_t total, counts[OUTCOME_COUNT];
  bool on_terminal;
  double started, drawn;
} Tally;

typedef struct Batch {
  Arena *arena, *scratch; // The main thread's.
  Messages messages;
  Findings findings;
  Source source; // What `findings` is about at the moment.
  Command command;
  const char *folder; // Of the outputs.
  TextVec files;      // Of the command line, and then of the manifest. Some may be folders.
  const char *manifest, *junit; // Or NULL.
  const char *base;             // What the names of outputs are relative to.
  size_t connections;           // 0 to go by the server.
  size_t patience_seconds;

  JobRequest request; // All but the input.
  Digest tool_digest; // Of the fallback tool, and of what it is told.
  VEC(Task) tasks;
  Journal journal;
  Tally tally;
} Batch;

// plan.c

// Makes the tasks, and writes nothing. It complains and returns false if the manifest or a folder
// cannot be read, or a file that the batch writes would take the place of another that it reads or
// writes.
bool plan_tasks(Batch *batch);

// Tries the pipeline and the dialects on an empty module, in this process, and prints their faults.
// One of those would fail every file in turn, and cost each its old output.
bool recipe_is_sound(Batch *batch);

// dispatch.c

// Runs the tasks. If no server can be reached, it complains and leaves the rest as they are.
void dispatch_tasks(Batch *batch);

// task.c

// One attempt, on a daemon of that build, or here if `client` is NULL. If the status is BUFD_OK,
// the task has its outcome. Otherwise the server has failed it, and the caller tries again or calls
// task_give_up.
BufdStatus task_attempt(Batch *batch, Task *task, BufdClient *client, const char *build,
                        BufdError *error);
void task_give_up(Batch *batch, Task *task, const char *reason);
// Once it has an outcome: removes a stale output, and tells the user.
void task_finish(Batch *batch, Task *task);
void task_release(Task *task);

// tally.c

void tally_start(Tally *tally, size_t total, bool may_draw);
// Also prints `said` on standard error.
void tally_add(Tally *tally, Outcome outcome, Str said);
// Takes the line of progress off the terminal. Only while no other thread runs.
void tally_hide(const Tally *tally);
void print_summary(const Batch *batch);

// junit.c

void junit_write(Writer *out, const Batch *batch);

#endif
