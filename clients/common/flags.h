// Reading a command line by tables of flags, for all of bufd's commands. A flag takes one dash or
// two, and its value follows '=' or a space.
#ifndef BUFD_CLIENTS_COMMON_FLAGS_H
#define BUFD_CLIENTS_COMMON_FLAGS_H

#include "core/support/writer.h"
#include "protocol/job/flag.h"

typedef struct FlagReader {
  Arena *arena;
  TextVec arguments; // They must outlive the fields.
  uint32_t next;
  const char *complaint; // The first thing that was wrong.
  bool only_files;       // "--" has been seen.
} FlagReader;

static inline FlagReader flags_reader(Arena *arena, TextVec arguments) {
  return (FlagReader){arena, arguments};
}

typedef struct Argument {
  const char *text;
  Str name;          // Without dashes. Its data is NULL if this is no flag.
  const char *value; // What follows '=', or NULL.
} Argument;

// False at the end.
bool flags_next(FlagReader *reader, Argument *argument);

// Makes the next argument the value of this one, unless it has one. False if there is none.
bool flags_take_value(FlagReader *reader, Argument *argument);

// Sets the flag's field among `fields`, or complains.
void flags_set(FlagReader *reader, const Flag *flag, void *fields, Argument *argument);
void flags_set_presets(FlagReader *reader, const Flag *table, void *fields);

// Keeps the first complaint, and returns false.
bool flags_refuse(FlagReader *reader, const char *format, ...) PRINTF_LIKE(2);

// A line of --help, and those of a table's flags but for ones that have any of the uses `without`.
void flags_write_entry(Writer *out, const char *lead, const char *name, const char *value,
                       const char *summary);
void flags_write_help(Writer *out, const Flag *table, unsigned without);

#endif
