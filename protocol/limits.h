// What a daemon refuses to go past. One row gives a limit its flag, its place in `hello` and its
// error.
#ifndef BUFD_PROTOCOL_LIMITS_H
#define BUFD_PROTOCOL_LIMITS_H

#include <stddef.h>

typedef enum Limit { LIMIT_MESSAGE_BYTES, LIMIT_JOB_BYTES, LIMIT_NESTING, LIMIT_COUNT } Limit;

typedef struct LimitRow {
  const char *name; // On the wire.
  const char *flag; // Of `bufd serve`, without the dashes.
  const char *summary;
  const char *complaint; // Followed by the limit's value and its unit.
  const char *unit;
  size_t fallback, highest;
} LimitRow;

extern const LimitRow limit_table[LIMIT_COUNT];

#endif
