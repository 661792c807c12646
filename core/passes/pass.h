// What a pass is. Adding one takes a file that defines a Pass and a row in pass_table.c.
#ifndef BUFD_CORE_PASSES_PASS_H
#define BUFD_CORE_PASSES_PASS_H

#include "core/ir/op.h"

// Each kind names the C type of its field.
typedef enum OptionKind {
  OPTION_BOOL,    // bool
  OPTION_INTEGER, // int64_t, never negative
  OPTION_STRING,  // Str
  OPTION_CHOICE,  // int: the position in `choices`
  OPTION_LIST,    // StrVec
} OptionKind;

typedef struct PassOption {
  const char *name;
  OptionKind kind;
  size_t offset;        // Of its field in the pass's options struct.
  const char *fallback; // The default as a user would write it. NULL leaves the field zero.
  const char *choices;  // Separated by '|'.
  const char *summary;
} PassOption;

// A pass gets valid IR and leaves valid IR, or stops the job. The scratch arena is rewound after
// each call.
typedef struct Pass {
  const char *name;
  const char *summary;
  const char *anchor; // The op that it runs on, or NULL for any.
  const PassOption *options;
  size_t option_count, options_size;

  // One of these is set. A pass that also changes what lies around its roots gets all of them at
  // once, in order, so that it can do that work once.
  void (*run)(Context *ctx, Op *root, const void *options);
  void (*run_together)(Context *ctx, Op *const *roots, uint32_t count, const void *options);
  // For a pass that only stands for others: the text of their pipeline, with no nests.
  Str (*expand)(Arena *arena, const void *options);
} Pass;

// The columns of a pass whose options are an array of `rows`, and are read into a `type`.
#define PASS_OPTIONS(rows, type)                                                                   \
  .options = (rows), .option_count = COUNT_OF(rows), .options_size = sizeof(type)

// Sorted by name, and ends with NULL.
extern const Pass *const pass_table[];

// NULL if the table has none of that name.
const Pass *pass_named(Str name);

#endif
