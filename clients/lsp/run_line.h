// Finding the commands that a file's `// RUN:` lines apply to it. They are read, and never run.
#ifndef BUFD_CLIENTS_LSP_RUN_LINE_H
#define BUFD_CLIENTS_LSP_RUN_LINE_H

#include "clients/lsp/positions.h"

typedef struct RunLine {
  Extent extent; // Of its first line.
  // The arguments of each mlir-opt or bufd-opt that the file is piped through, without quotes and
  // redirections. None if no line gives the file to one.
  VEC(TextVec) stages;
} RunLine;

// Whether a line, or the start of one, is a RUN line.
bool is_run_line(Str line);

// `folder` is what %S stands for.
RunLine run_line_find(Arena *arena, Str text, const char *folder);

#endif
