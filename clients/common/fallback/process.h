// Running a program to its end, with its input and outputs in memory. Any thread may run one.
//
// It gets a process group of its own, so that stopping it also stops what it has started, as a
// wrapper script does. It is killed if the thread that waits for it dies.
#ifndef BUFD_CLIENTS_COMMON_FALLBACK_PROCESS_H
#define BUFD_CLIENTS_COMMON_FALLBACK_PROCESS_H

#include "core/support/str.h"

// Fill in the first group; the rest starts as zero.
typedef struct Process {
  const char *path;               // As the system takes it from `folder`.
  const char *folder;             // Its working folder, or NULL for ours.
  TextVec arguments, environment; // Each ends with NULL. No shell sees them.
  Str input;
  bool (*must_stop)(const void *data); // Asked while it runs. May be NULL.
  const void *data;

  // A file that it may write. An argument can point here before the path is known.
  char result_path[64];
  Str result, output, errors; // On the arena: that file, standard output and standard error.
  int status;                 // As from waitpid.
  bool was_stopped;
} Process;

// Gives 0, or the errno value that kept it from starting.
int process_run(Arena *arena, Process *process);

// For a signal's handler: hands the signal to all that are running, and soon after kills them.
void process_end_all(int signal_number);

#endif
