// The ops and names in a document, and what each name refers to. Values and blocks come from the
// parser, which knows their scopes. Symbols and aliases are found by their sigils.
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
  // At a definition: where it can be used. For a symbol, that is its table.
  Extent scope;
} Mention;

// All ops of one name.
typedef struct OpKind {
  Str name;
  Str description; // Empty if bufd has no row for it.
} OpKind;

typedef struct PlacedOp {
  Extent extent; // Up to the next token.
  Extent name;
  const OpKind *kind; // NULL if the op is faulty.
  const char *type;   // As in generic form. NULL unless it was read, and the names are detailed.
  uint32_t block;     // Ops have the same number if they are in one block.
  bool is_stepped_over;
  bool is_movable; // Apart from the ops in it, it depends only on its operands and has no effect.
} PlacedOp;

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
  bool is_detailed;
  VEC(PlacedOp) ops;         // Inner ops come first.
  VEC(const OpKind *) kinds; // Of those, and of described dialects.
  StrMap kinds_by_name;
  VEC(Mention) mentions;
  bool is_finished;
  SymbolVec symbols;
} Names;

// Adds one module of the text.
void names_add(Names *names, Context *ctx, const TextIndex *index);
void names_add_ops(Names *names, Context *ctx,
                   const TextIndex *index); // The part of that in ops.c.
// Puts the mentions in order, once all modules have been added. Diagnostics need not wait for it,
// and a second call does nothing.
void names_finish(Names *names);

// The operands, results and syntax of a row, on lines of their own.
Str describe_row(Arena *arena, const OpRow *row);

// The op whose name holds or ends at `offset`, or NULL.
const PlacedOp *op_named_at(const Names *names, uint32_t offset);

static inline bool mention_defines(const Mention *mention) {
  return mention->extent.start == mention->definition;
}

// The number of the first mention that starts at or after `offset`.
uint32_t mentions_before(const Names *names, uint32_t offset);

// The mention that holds or ends at `offset`, or NULL.
const Mention *mention_at(const Names *names, uint32_t offset);

#endif
