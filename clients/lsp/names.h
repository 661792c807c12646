// The names in a document, and what each refers to. Values and blocks come from the parser, which
// knows their scopes. Symbols and aliases are found by their sigils.
#ifndef BUFD_CLIENTS_LSP_NAMES_H
#define BUFD_CLIENTS_LSP_NAMES_H

#include "clients/lsp/positions.h"
#include "core/syntax/text_index.h"

// The values that one name defines.
typedef struct NamedValues {
  uint32_t place; // Where the compiler locates them: at their op, or at an argument's name.
  bool are_arguments;
  uint32_t first_index, count;
  const char **types;
} NamedValues;

typedef struct Mention {
  Extent extent;       // With its sigil, and any #N.
  uint32_t definition; // Where the defining mention starts.
  uint32_t result;     // The N of %name#N.
  uint32_t order;
  const NamedValues *values; // At a definition of values that could be read.
} Mention;

// The numbers are LSP's.
typedef enum SymbolKind {
  SYMBOL_MODULE = 2,
  SYMBOL_FUNCTION = 12,
  SYMBOL_VARIABLE = 13,
  SYMBOL_CONSTANT = 14,
  SYMBOL_TYPE = 26,
} SymbolKind;

typedef VEC(struct Symbol *) SymbolVec;

typedef struct Symbol {
  Str name; // As it is shown.
  SymbolKind kind;
  Extent extent, selection;
  SymbolVec children;
  StrMap members; // Of a table, by `name`.
} Symbol;

// Initialise with `arena` and `lines`.
typedef struct Names {
  Arena *arena;
  const Lines *lines;
  VEC(Mention) mentions;
  bool is_finished;
  SymbolVec symbols;
} Names;

// Adds one module of the text.
void names_add(Names *names, Context *ctx, const TextIndex *index);
// Puts the mentions in order, once all modules have been added. Diagnostics need not wait for it,
// and a second call does nothing.
void names_finish(Names *names);

// The mention that holds or ends at `offset`, or NULL.
const Mention *mention_at(const Names *names, uint32_t offset);

#endif
