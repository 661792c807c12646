// The patterns with which a description's rules pick types, and the templates in which they answer.
// Both are text in which $name stands for other text. docs/policies.md defines them.
#ifndef BUFD_PROTOCOL_FORMATS_DESCRIPTION_TYPE_PATTERNS_H
#define BUFD_PROTOCOL_FORMATS_DESCRIPTION_TYPE_PATTERNS_H

#include "core/bufd_hooks.h"
#include "protocol/formats/json_node.h"

typedef enum TypePart {
  PART_TYPE,
  PART_SHAPE,
  PART_ELEMENT,
  PART_ENCODING,
  PART_LAYOUT,
  PART_MEMORY_SPACE,
  PART_COUNT
} TypePart;

enum { MAX_VARIABLES = PART_COUNT + 16 };

TypePart type_part_read(JsonNode *node);
Str type_part(const bufd_type *type, TypePart part);

// The variables of one rule. The first PART_COUNT are the parts of its type, and are not listed.
typedef struct Scope {
  Str names[MAX_VARIABLES - PART_COUNT];
  uint32_t count;
} Scope;

typedef struct Bindings {
  Str values[MAX_VARIABLES];
} Bindings;

// Literal text, and then a variable. The last piece has none.
typedef struct Piece {
  Str literal;
  uint32_t variable;
} Piece;

// Has no pieces if it was left out.
typedef VEC(Piece) Phrase;

// A pattern adds its variables to the scope, and a template may use only those that are there.
Phrase pattern_read(JsonNode *node, Scope *scope);
Phrase template_read(JsonNode *node, const Scope *scope);

// One that was left out matches all.
bool phrase_matches(const Phrase *pattern, Str text, Bindings *bindings);

// On the context's arena. NULL for a template that was left out.
const char *phrase_fill(Context *ctx, const Phrase *template, const Bindings *bindings);

// NULL unless it is there and has no variables.
const char *phrase_constant(const Phrase *phrase);

// A zeroed one matches all.
typedef struct TypePattern {
  Phrase parts[PART_COUNT];
  bool limits_rank;
  int least_rank, greatest_rank;
} TypePattern;

TypePattern type_pattern_read(JsonNode *node, Scope *scope);
bool type_pattern_matches(const TypePattern *pattern, const bufd_type *type, Bindings *bindings);

// Binds $type, $shape and the other parts.
Bindings bindings_for(const bufd_type *type);

#endif
