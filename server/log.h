// The daemon's log: one JSON object a line, on standard error. A thread of its own writes it, so a
// full disk or a reader that has stopped loses lines, which are counted, but holds up no job.
#ifndef BUFD_SERVER_LOG_H
#define BUFD_SERVER_LOG_H

#include "core/support/writer.h"

enum { LOG_TEXT_BYTES = 200, LOG_LINE_BYTES = 8192 };

// Members are added to `out` with json_put_count and the like. There is room for six texts.
typedef struct LogLine {
  Writer out;
  char storage[LOG_LINE_BYTES];
} LogLine;

// These four allocate nothing and take no lock, so a signal handler may call them.
void log_begin(LogLine *line, const char *event);
// Leaves out an empty text, and keeps the last LOG_TEXT_BYTES of a long one.
void log_put_text(LogLine *line, const char *name, Str text);
// `id` is JSON text. A long one is cut, and so becomes a string.
void log_put_id(LogLine *line, Str id);
void log_write_now(LogLine *line);

// Never waits for the log's reader.
void log_write(LogLine *line);

// Makes the file standard error. Returns false with errno set.
bool log_redirect(const char *path);

// With the path that standard error was redirected to, a full file is renamed to PATH.1. Returns 0
// or an errno.
int log_start(const char *path);
// Gives the lines that are left a moment to be written.
void log_stop(void);

uint64_t log_lost_lines(void);

#endif
