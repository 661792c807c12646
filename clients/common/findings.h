// A command's diagnostics, in the format that it asks for. docs/build-systems.md describes them.
#ifndef BUFD_CLIENTS_COMMON_FINDINGS_H
#define BUFD_CLIENTS_COMMON_FINDINGS_H

#include "clients/common/command.h"
#include "clients/common/messages.h"

// So many bytes of a line are so many UTF-16 units.
typedef struct ColumnCount {
  const char *line;
  size_t bytes, units;
} ColumnCount;

typedef struct Findings {
  Arena *arena;
  Messages *messages;
  DiagnosticsFormat format;
  Source *source;       // The module.
  VEC(Source) dialects; // Other texts that places may be in.
  Writer json;          // What is still to be printed.
  Writer log;           // Held to the end, since its pieces are cut anywhere.

  // For SARIF.
  bool is_misused; // The caller sets it if its exit code is 2, for a bad command line.
  StrVec complaints;
  size_t whole_length; // Of `json`, without a result that a lack of memory cut short.
  ColumnCount counted;
} Findings;

// From here on, nothing but the format reaches the stream of `messages`. Initialise `findings` with
// its first four members.
void findings_start(Findings *findings);
void findings_add(Findings *findings, const Finding *finding);
void findings_finish(Findings *findings, bool succeeded);

// Says again what a command has printed in FORMAT_JSON: its diagnostics, complaints and log.
void findings_replay(Findings *findings, Str lines);

// The members "buffer" and "role", if it has them.
void findings_put_explanation(Writer *out, const Finding *finding);

#endif
