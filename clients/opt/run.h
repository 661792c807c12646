// The two ways in which bufd-opt runs its job. Each prints the diagnostics and any fault.
#ifndef BUFD_CLIENTS_OPT_RUN_H
#define BUFD_CLIENTS_OPT_RUN_H

#include "clients/opt/command.h"
#include "clients/opt/input.h"
#include "clients/opt/messages.h"
#include "clients/opt/output.h"

typedef struct Run {
  Arena *arena;
  Command command;
  Input input;
  VEC(DescriptionSource) dialects; // Their names and texts end in NUL.
  Source source;
  Output output;
  Writer stats; // Like a response's "stats", as JSON text. It may stay empty.
} Run;

typedef enum Verdict {
  VERDICT_COMPILED,
  VERDICT_FAULTY,     // The job ran to its end, and found errors.
  VERDICT_UNFINISHED, // What it wrote may end anywhere.
} Verdict;

Verdict run_in_process(Run *run);
Verdict run_on_daemon(Run *run);

#endif
