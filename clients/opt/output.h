// Where bufd-opt writes. Nothing reaches the destination until the output is committed.
//
// A regular file is streamed to a temporary file beside it, which then takes its place. Output for
// anything else is held in memory. A process opens at most MOST_OUTPUTS.
#ifndef BUFD_CLIENTS_OPT_OUTPUT_H
#define BUFD_CLIENTS_OPT_OUTPUT_H

#include "core/support/str.h"

enum { MOST_OUTPUTS = 3 };

typedef enum OutputKind { OUTPUT_HELD, OUTPUT_STAGED, OUTPUT_DROPPED } OutputKind;

typedef struct Output {
  Arena *arena;
  OutputKind kind;
  const char *path;     // As the user gave it.
  const char *replaced; // What a staged file is renamed to: `path`, with its links followed.
  const char *staging_path;
  int descriptor; // -1 if `path` is still to be made.
  int fault;      // The errno value of the first write that failed.
  StrVec held;
} Output;

// "-" is standard output. These two say what went wrong when they return false.
bool output_open(Output *output, Arena *arena, const char *path);
bool output_commit(Output *output);

void output_write(Output *output, Str piece);
// Forgets what has been written.
void output_rewind(Output *output);

// Ends the output in place of output_commit.
void output_discard(Output *output);

static inline bool output_is_standard(const Output *output) {
  return strcmp(output->path, "-") == 0;
}

#endif
