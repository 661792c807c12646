// One row for a flag of any command: its name, the field that it sets, and its line in --help. The
// flags of a job are also the members of a request's "options". A table of rows ends with one whose
// name is NULL.
#ifndef BUFD_PROTOCOL_JOB_FLAG_H
#define BUFD_PROTOCOL_JOB_FLAG_H

#include "core/support/number.h"

// Each kind names the C type of its field.
typedef enum FlagKind {
  FLAG_SWITCH, // bool
  FLAG_MODE,   // const char *: NULL when off, `preset` when given with no value
  FLAG_CHOICE, // int: `lowest` plus the position among the words of `value_name`
  FLAG_NUMBER, // size_t, from `lowest` to `highest`
  FLAG_BOUND,  // Bound, at most LARGEST_FIGURE
  FLAG_TEXT,   // const char *
  FLAG_LIST,   // TextVec, with an item for each time that it is given
} FlagKind;

typedef enum FlagUse {
  USE_NOT_IN_BATCH = 1 << 0,
  USE_COMMAS = 1 << 1, // One value may hold several items of the list.
  USE_UNUSED = 1 << 2, // It sets no field.

  // What it means to a fallback tool.
  USE_TOOL = 1 << 3,        // Every run of the tool gets it.
  USE_TOOL_PRINTS = 1 << 4, // Only the run that prints the result gets it.
  USE_TOOL_ONLY = 1 << 5,   // Without a tool it is an error.
  USE_TOOL_READS = 1 << 6,  // Its value is a file that the tool reads.
  USE_TOOL_ALONE = 1 << 7,  // The tool must do the whole job.
} FlagUse;

typedef struct Flag {
  const char *name; // Without dashes.
  FlagKind kind;
  uint32_t offset;        // Of its field.
  const char *value_name; // For a choice, and a mode that has few values, those with '|' between.
  const char *summary;    // NULL hides the flag from --help.
  unsigned uses;          // FlagUse bits.
  size_t lowest, highest;
  const char *preset; // For any kind but a mode, the default as a user would write it.
} Flag;

// The most that a budget or a statistic can be: JSON readers keep 15 digits exactly.
#define LARGEST_FIGURE UINT64_C(999999999999999)
#define FIGURE_RULE "a whole number of at most 15 digits"

static inline void *flag_field(const Flag *flag, void *fields) {
  return (char *)fields + flag->offset;
}

// NULL if the table has none of that name.
const Flag *flag_named(const Flag *table, Str name);

// The position of `value` among the flag's choices, or -1. Any text is the first if it has none.
int flag_choice(const Flag *flag, Str value);

#endif
