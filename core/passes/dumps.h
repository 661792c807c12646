// Printing the IR before and after passes, as --mlir-print-ir-* asks.
#ifndef BUFD_CORE_PASSES_DUMPS_H
#define BUFD_CORE_PASSES_DUMPS_H

#include "core/syntax/text.h"

typedef struct DumpOptions {
  TextVec before, after; // Names of passes.
  bool before_all, after_all;
  bool after_change;  // Of the dumps after a pass, only those of ops that it changed.
  bool after_failure; // Of the dumps after a pass, only those of one that fails.
  bool module_scope;  // The whole module, in place of each op that the pass runs on.
} DumpOptions;

// Initialise with the first three; the rest starts as zero.
typedef struct Dumps {
  const DumpOptions *options;
  Writer *out; // Not on the scratch arena.
  PrintOptions style;
  StrVec earlier; // The text of each op before the pass at hand, if that is needed later.
} Dumps;

bool dumps_are_wanted(const DumpOptions *options);

// `ops` are those that the pass runs on. dump_before leaves data on the scratch arena, which must
// last until one of the other two is called.
void dump_before(Context *ctx, Dumps *dumps, const char *pass, OpVec ops);
void dump_after(Context *ctx, Dumps *dumps, const char *pass, OpVec ops);
// A pass that fails may leave IR that cannot be printed, so this shows what the pass was given.
void dump_failure(Dumps *dumps, const char *pass);

#endif
