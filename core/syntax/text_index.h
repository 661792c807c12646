// Where a module's text has ops, names values and blocks, and defines symbols: what an editor
// navigates by. Every slice is part of that text.
#ifndef BUFD_CORE_SYNTAX_TEXT_INDEX_H
#define BUFD_CORE_SYNTAX_TEXT_INDEX_H

#include "core/ir/op.h"

// A %name or ^name. An op that could not be read may give the same one twice.
typedef struct NameMention {
  Str name;               // Without its sigil.
  const char *definition; // Where the name stands in its definition.
  // At the definition of values, unless their op could not be read.
  const Value *values;
  uint32_t value_count;
  Str scope; // At a definition: the text that may use it, leaving aside forward uses of values.
} NameMention;

// An op that defines a symbol, holds a symbol table, or both. Inner ops come first.
typedef struct SymbolExtent {
  Str text; // Up to the next token.
  Str name; // Empty for a table that has none. It need not lie in the text.
  OpTraits traits;
} SymbolExtent;

// An op, whether or not it could be read. Inner ops come first.
typedef struct OpExtent {
  Str text; // From its results up to the next token.
  Str name; // As it is written.
  const Block *block;
  const Op *op;         // NULL if it could not be read.
  bool is_stepped_over; // That is for want of its syntax, and it has had no error.
} OpExtent;

typedef struct TextIndex {
  Str text;
  VEC(NameMention) mentions;
  VEC(SymbolExtent) symbols;
  VEC(OpExtent) ops;
} TextIndex;

#endif
