// What a command tells its user. Control characters and stray bytes, in messages and
// quoted lines, are shown as '?' so that they cannot drive the terminal.
#ifndef BUFD_CLIENTS_COMMON_MESSAGES_H
#define BUFD_CLIENTS_COMMON_MESSAGES_H

#include "core/support/diagnostic.h"

#include <stdio.h>

// A diagnostic, from a daemon or from this process.
typedef struct Finding {
  Severity severity;
  const char *code;
  Place place;
  Str message;
  const struct Finding *notes;
  size_t note_count;
  BufferFacts buffer; // Its type is empty unless this is an explanation.
  const char *role;   // May be NULL.
} Finding;

// It borrows the diagnostic's strings.
Finding finding_of_diagnostic(Arena *arena, const Diagnostic *diagnostic);
// With its strings and notes.
Finding finding_copy(Arena *arena, const Finding *finding);

// The text that diagnostics quote. Initialise with `arena`, `name` and `text`.
typedef struct Source {
  Arena *arena;
  Str name, text;
  StrVec lines;         // Found when the first one is needed.
  struct Source *other; // Another text that findings may be about, or NULL.
  Place quoted;         // Of the last caret.
} Source;

// Line `number`, from 1, without its line break. False if there is none.
bool source_line(Source *source, uint32_t number, Str *line);

// Where one command's messages go. Initialise with `stream`.
typedef struct Messages {
  FILE *stream;
  // If set, these take complaints and the rest of the text in place of the stream.
  void (*take_complaint)(void *data, Str message);
  void (*take_log)(void *data, Str piece);
  void *data;
  const char *program; // NULL for bufd-opt.
} Messages;

const char *program_of(const Messages *messages);

// Prints "bufd-opt: error: ..." and returns false.
bool complain(Messages *messages, const char *format, ...) PRINTF_LIKE(2);

// Complains unless `complaint` is NULL, and tells whether it is.
bool succeeds(Messages *messages, const char *complaint);

// Adds the line break.
void print_line(Messages *messages, Str text);

// A piece of an IR dump or a timing report, as it is.
void print_log(Messages *messages, Str piece);

// "file:line:col: error: message", the line and a caret; and then the same for each note.
void print_finding(Messages *messages, Source *source, const Finding *finding);

#endif
