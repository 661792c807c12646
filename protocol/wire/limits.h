// What a daemon refuses to go past. One row gives a limit its flag, its place in `hello` and its
// error. docs/limits.md says what each one counts.
#ifndef BUFD_PROTOCOL_WIRE_LIMITS_H
#define BUFD_PROTOCOL_WIRE_LIMITS_H

#include <stdbool.h>
#include <stddef.h>

// The most that a flag for a time takes.
enum { YEAR_SECONDS = 365 * 24 * 3600 };

typedef enum Limit {
  LIMIT_MESSAGE_BYTES,
  LIMIT_JOB_BYTES,
  LIMIT_NESTING,
  LIMIT_JOB_SECONDS,
  LIMIT_DIAGNOSTICS,
  LIMIT_CONNECTIONS,
  LIMIT_CONNECTION_JOBS,
  LIMIT_QUEUED_JOBS,
  LIMIT_TOTAL_BYTES,
  LIMIT_STALL_SECONDS,
  LIMIT_COUNT
} Limit;

typedef struct LimitRow {
  const char *name; // On the wire.
  const char *flag; // Of `bufd serve`, without the dashes.
  const char *summary;
  const char *complaint; // Followed by the limit's value and its unit.
  const char *unit;
  size_t fallback; // 0 if it depends on the machine.
  size_t highest;
  bool depends_on_load; // So a retry can help.
} LimitRow;

extern const LimitRow limit_table[LIMIT_COUNT];

#endif
