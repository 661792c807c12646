// Finds the symbols that an op names, anywhere in its properties and attributes.
#ifndef BUFD_CORE_IR_REFERENCES_H
#define BUFD_CORE_IR_REFERENCES_H

#include "core/ir/symbols.h"

// Initialise with `tables.ctx`, `found` and `data`. The rest starts as zero, and grows on the
// scratch arena.
typedef struct ReferenceSearch {
  SymbolTables tables;
  void (*found)(void *data, const Op *user, Op *symbol);
  void *data;
  PtrMap seen; // For an attribute that holds others, the block of its latest user.
} ReferenceSearch;

// Calls `found` for each symbol that the attributes of `holder` may name, as seen from `user`. To
// stay linear, it may skip one that it has reported before.
void find_references(ReferenceSearch *search, const Op *holder, const Op *user);

// Whether the op may name a function in a way that its row does not explain, as a callback.
static inline bool op_may_name_callback(const Op *op) {
  return op_has(op, OP_UNKNOWN) ||
         (op->properties && !op_has(op, OP_SYMBOL | OP_CALL | OP_CONSTANT));
}

#endif
