// Where a command writes. Nothing reaches the destination until the output is committed.
//
// A regular file is streamed to a temporary file beside it, which then takes its place. Output for
// anything else is held in memory, as it is for a file that must be overwritten in place. Each
// thread may have outputs of its own.
#ifndef BUFD_CLIENTS_COMMON_OUTPUT_H
#define BUFD_CLIENTS_COMMON_OUTPUT_H

#include "clients/common/path.h"

typedef enum OutputKind { OUTPUT_HELD, OUTPUT_STAGED, OUTPUT_DROPPED } OutputKind;

typedef struct Output {
  Arena *arena;
  OutputKind kind;
  const char *path;        // As the user gave it.
  const char *location;    // As the system takes it.
  const char *replaced;    // What a staged file is renamed to: `path`, with its links followed.
  struct Staging *staging; // NULL unless a staged file exists.
  int descriptor;          // -1 if `path` is still to be made.
  int fault;               // The errno value of the first write that failed.
  StrVec held;
} Output;

// For the handler of a signal that ends the process.
void output_remove_staged_files(void);

// These two give NULL, or what went wrong. `folder` and `path` are as for path_in.
const char *output_open(Output *output, Arena *arena, const char *folder, const char *path);
const char *output_commit(Output *output);

void output_write(Output *output, Str piece);
// Forgets what has been written.
void output_rewind(Output *output);

// Ends the output in place of output_commit. It does nothing to one that has ended or is all zero.
void output_discard(Output *output);

static inline bool output_is_standard(const Output *output) {
  return path_is_standard(output->path);
}

#endif
