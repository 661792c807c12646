// The types and attributes of a module that is being printed: which get an alias, such as #map1,
// and the text of each, which is spelt only once. Aliases are named and ordered as in mlir-opt.
#ifndef BUFD_CORE_SYNTAX_ALIASES_H
#define BUFD_CORE_SYNTAX_ALIASES_H

#include "core/ir/spelling.h"

typedef struct Mention Mention;

typedef struct MentionTable {
  Mention **by_id;
  uint32_t capacity;
} MentionTable;

// Initialise with `ctx`, `arena`, `kept` and `elements`; the rest starts as zero.
typedef struct Aliases {
  Context *ctx;
  Arena *arena;
  const Attr *kept; // Module.aliases.
  Bound elements;   // As a Speller's.
  MentionTable types, attrs;
  VEC(Mention *) named;
  AttrVec unaliased;
  AttrVec resources;    // The dense_resource attributes, in order of first mention.
  bool hides_resources; // A dialect's text may refer to others.
  bool hides_distinct;  // A dialect's text holds distinct attributes, so numbers must stay.
  uint32_t distinct_count;
  Writer draft;
} Aliases;

// First, all that will be printed is mentioned, in order. The alias of a location that only ops
// use is `deferrable`: it is defined after the module.
void mention_type(Aliases *aliases, const Type *type);
void mention_attr(Aliases *aliases, const Attr *attr, bool deferrable);
void mention_without_aliases(Aliases *aliases, const Attr *attr);

// Whether mentioning it would change nothing, where no mention is deferrable.
bool type_is_settled(Aliases *aliases, const Type *type);
bool attr_is_settled(Aliases *aliases, const Attr *attr); // It may be NULL.

// Then aliases get their names, unless none are wanted.
void finish_mentions(Aliases *aliases, bool with_aliases);

void write_alias_definitions(Aliases *aliases, Writer *out, bool deferred);
void write_type(Aliases *aliases, Writer *out, const Type *type);
void write_attr(Aliases *aliases, Writer *out, const Attr *attr, TypeSuffix suffix);

// loc(...). If it may not be an alias itself, its parts still may.
void write_location(Aliases *aliases, Writer *out, const Attr *location, bool may_be_alias);

#endif
