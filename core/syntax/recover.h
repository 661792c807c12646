// Reading on after a mistake. An op, block header or alias that cannot be read is skipped to where
// the next seems to start, and what it defines is marked as lost, so that its uses raise no error.
// Regions in it are still read. For an editor, an op whose syntax only another tool knows is
// skipped in the same way, with no error.
#ifndef BUFD_CORE_SYNTAX_RECOVER_H
#define BUFD_CORE_SYNTAX_RECOVER_H

#include "core/syntax/reader.h"
#include "core/syntax/text_index.h"

typedef struct Recovery {
  // Braces that do not pair up are noticed far from the cause. The text is then read again, and
  // indentation says where regions end.
  bool is_unbalanced, trusts_indentation;
  bool has_reported_end;
  bool among_symbols; // The ops being read are directly in a symbol table.
  bool in_unknown_op; // They are in an op that is being stepped over.
  bool has_stepped_over;
  size_t indentation; // Of the line on which the op being read starts.
  size_t bytes_read_twice;
  PtrMap read_regions;  // By their opening brace, so that none is read twice.
  const char *read_to;  // The end of the last of those.
  StrMap lost_aliases;  // With their sigils.
  VEC(Diagnostic) held; // Until it is known that this reading stands.
  TextIndex index;
} Recovery;

// Reads the ops of a region whose '{' was at `brace`, and its '}'. `block` is NULL if it has none
// yet. Gives the place after the '}'.
Loc recover_region(Parser *parser, Cursor brace, Region *region, Block *block, bool holds_symbols);

// Reads what stands next at the top level of the file.
void recover_top_level(Parser *parser, Block *block, void (*read)(void *), void *data);

// Call it at a use of an alias that is not defined. Stops with no diagnostic if one has said why.
void recover_missing_alias(Parser *parser, Str name_with_sigil);

#endif
