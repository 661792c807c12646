// Types and attributes as MLIR text.
#ifndef BUFD_CORE_IR_SPELLING_H
#define BUFD_CORE_IR_SPELLING_H

#include "core/ir/attr.h"
#include "core/support/number.h"
#include "core/support/writer.h"

// With no aliases, so the text stands alone.
void spell_type(Context *ctx, Writer *out, const Type *type);
void spell_attr(Context *ctx, Writer *out, const Attr *attr);

// For messages: on the scratch arena, and cut short with "..." when very long.
const char *type_text(Context *ctx, const Type *type);
const char *attr_text(Context *ctx, const Attr *attr);

void spell_string(Writer *out, Str text); // Quoted and escaped.
void spell_name(Writer *out, Str name);   // Bare if it is an identifier, and otherwise a string.

static inline bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
static inline bool is_letter(char c) {
  return (unsigned char)((c | 0x20) - 'a') < 26;
}
static inline bool starts_identifier(char c) {
  return is_letter(c) || c == '_';
}
static inline bool continues_identifier(char c) {
  return is_letter(c) || is_digit(c) || c == '_' || c == '.' || c == '$';
}
bool is_identifier(Str name);

// The rest is for a printer that has names for things.

// Each may be NULL. The first two write an alias and return true, or return false.
typedef struct SpellingHooks {
  bool (*type_alias)(void *data, Writer *out, const Type *type);
  bool (*attr_alias)(void *data, Writer *out, const Attr *attr);
  int64_t (*distinct_number)(void *data, const Attr *distinct);
  void (*affine_leaf)(void *data, Writer *out, const AffineExpr *dim_or_symbol);
} SpellingHooks;

typedef struct Speller {
  Context *ctx;
  Writer *out;
  SpellingHooks hooks;
  void *data;
  size_t limit;   // If not 0, spelling gives up soon after `out` has gathered this much.
  Bound elements; // A constant with more is elided, unless they are all the same.
} Speller;

// Whether ": type" follows a literal.
typedef enum TypeSuffix { SUFFIX_ALWAYS, SUFFIX_UNLESS_DEFAULT, SUFFIX_NEVER } TypeSuffix;

void speller_type(Speller *speller, const Type *type);
void speller_attr(Speller *speller, const Attr *attr, TypeSuffix suffix);
void speller_affine_expr(Speller *speller, const AffineExpr *expr);

// These use aliases only for what is nested.
void speller_type_definition(Speller *speller, const Type *type);
void speller_attr_definition(Speller *speller, const Attr *attr, TypeSuffix suffix);

#endif
