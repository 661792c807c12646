// One command of bufd-opt, from its arguments to its files. Several threads may each run one.
#ifndef BUFD_CLIENTS_OPT_INVOKE_H
#define BUFD_CLIENTS_OPT_INVOKE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct Invocation {
  const char *const *arguments; // Without the program's name.
  size_t argument_count;
  const char *folder; // Where relative paths start, or NULL. Messages give paths without it.
  FILE *messages;     // What bufd-opt writes to standard error.
  const atomic_int *interrupt; // As a guard's; it also stops a job on a daemon. May be NULL.
  bool shuns_daemon;           // The job runs in this process, unless a flag needs a daemon.
  // The process runs only this command, which may thus use standard input and output, and install
  // cJSON's hooks.
  bool owns_process;
} Invocation;

// Whether the command succeeded. It holds nothing afterwards.
bool invoke(const Invocation *invocation);

#endif
