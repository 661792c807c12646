// A file that a command reads.
#ifndef BUFD_CLIENTS_COMMON_INPUT_H
#define BUFD_CLIENTS_COMMON_INPUT_H

#include "protocol/job/job.h"

typedef struct Input {
  const char *name; // As diagnostics give it.
  Str text;
  InputForm form;
  bool mapped;
} Input;

// What diagnostics call the file.
const char *input_name(const char *path);

// Gives NULL, or why the file cannot be read. `folder` and `path` are as for path_in.
const char *input_open(Input *input, Arena *arena, const char *folder, const char *path);
// May be called again, or on an input that is all zero.
void input_close(Input *input);

// Reads a small text file, such as a manifest, onto the arena. Gives NULL, or a complaint that
// calls the file `what`. The text ends in NUL and holds no other.
const char *input_read_text(Str *text, Arena *arena, const char *folder, const char *path,
                            const char *what);

#endif
