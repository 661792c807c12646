// The state of one command. Each function here says what goes wrong.
#ifndef BUFD_CLIENTS_OPT_RUN_H
#define BUFD_CLIENTS_OPT_RUN_H

#include "clients/common/driver.h"
#include "clients/common/findings.h"
#include "clients/common/input.h"
#include "clients/common/messages.h"
#include "clients/common/output.h"
#include "clients/opt/invoke.h"

typedef struct Run {
  Arena *arena;
  const Invocation *invocation;
  Messages messages;
  Findings findings;
  Command command;
  Driver driver;
  Input input;
  VEC(DescriptionSource) dialects; // Their names and texts end in NUL.
  Source source;
  Output output;
  Writer stats; // Like a response's "stats", as JSON text. It may stay empty.
} Run;

bool run_open_output(Run *run, Output *output, const char *path);
bool run_commit_text(Run *run, Output *output, Writer *text);

// Runs the job, and prints its diagnostics.
Verdict run_job(Run *run);

#endif
