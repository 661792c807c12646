// Renames any number of symbols, then updates all references to them in one walk.
#ifndef BUFD_CORE_PASSES_RENAME_H
#define BUFD_CORE_PASSES_RENAME_H

#include "core/ir/symbols.h"

// Initialise with `tables.ctx`; the rest starts as zero. It lives on the scratch arena.
typedef struct Renaming {
  SymbolTables tables; // An old name stays in them, so it is never given to another symbol.
  OpVec scopes;        // The ops whose regions may refer to a renamed symbol.
  PtrMap is_scope;
  PtrMap rewrites; // For each attribute that holds others, what it last became.
} Renaming;

// The tables must not have `name` yet.
void rename_symbol(Renaming *renaming, Op *symbol, Str name);

// Reaches every property and attribute, and nested references from outer symbol tables. The text
// of another dialect's attribute is opaque, and stays as it is.
void rename_references(Renaming *renaming);

#endif
