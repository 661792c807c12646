// The state of one command. Each function here says what goes wrong.
#ifndef BUFD_CLIENTS_OPT_RUN_H
#define BUFD_CLIENTS_OPT_RUN_H

#include "clients/common/command.h"
#include "clients/common/input.h"
#include "clients/common/messages.h"
#include "clients/common/output.h"
#include "clients/opt/findings.h"
#include "clients/opt/invoke.h"

typedef struct Run {
  Arena *arena;
  const Invocation *invocation;
  Messages messages;
  Findings findings;
  Command command;
  Input input;
  VEC(DescriptionSource) dialects; // Their names and texts end in NUL.
  Source source;
  Output output;
  VEC(Finding) notes; // Of the diagnostic at hand.
  Writer stats;       // Like a response's "stats", as JSON text. It may stay empty.
} Run;

typedef enum Verdict {
  VERDICT_COMPILED,
  VERDICT_FAULTY,     // The job ran to its end, and found errors.
  VERDICT_UNFINISHED, // What it wrote may end anywhere.
} Verdict;

bool run_open_output(Run *run, Output *output, const char *path);
bool run_commit_text(Run *run, Output *output, Writer *text);

// Gives the finding `run->notes`, and empties those.
void run_report(Run *run, Finding finding);

// The two ways to run the job. Each prints its diagnostics.
Verdict run_in_process(Run *run);
Verdict run_on_daemon(Run *run);

#endif
