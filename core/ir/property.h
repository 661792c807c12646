// The kinds of attribute that a row can ask a property to be. docs/op-rows.md defines the notation.
#ifndef BUFD_CORE_IR_PROPERTY_H
#define BUFD_CORE_IR_PROPERTY_H

#include "core/ir/attr.h"
#include "core/ir/row_reader.h"

typedef enum PropertyForm {
  PROPERTY_ANY,
  PROPERTY_TYPED,
  PROPERTY_ELEMENTS,
  PROPERTY_UNIT,
  PROPERTY_STRING,
  PROPERTY_TYPE,
  PROPERTY_ARRAY,
  PROPERTY_DICT,
  PROPERTY_MAP,
  PROPERTY_SET,
  PROPERTY_NAME,
  PROPERTY_SYMBOL,
  PROPERTY_FLAT_SYMBOL,
  PROPERTY_INTEGER,
  PROPERTY_INTS,
  PROPERTY_ENUM,         // enum64(a|b)
  PROPERTY_DIALECT_ENUM, // #d.n(a|b)
  PROPERTY_FLAGS,        // #d.n{none|a|b}
} PropertyForm;

typedef struct Keyword {
  Str name;
  const Attr *attr; // The property's value when it is this keyword alone.
} Keyword;

typedef struct PropertyKind {
  PropertyForm form;
  const Type *type;                // Integer, enum; of an element for ints.
  const struct PropertyKind *item; // Array; may be NULL.
  const char *attr_name;           // Dialect enum, flags: "d.n".
  VEC(Keyword) keywords;           // Enums, flags.
  bool has_all_keyword;            // Flags: the last keyword names all of them.
  bool spaced;                     // Flags: a space follows each comma.
} PropertyKind;

const PropertyKind *property_kind_read(RowReader *reader);

// What follows the '=' of a property that has a default.
const Attr *property_default_read(RowReader *reader, const PropertyKind *kind);

// NULL if the kind has none of that name.
const Keyword *property_keyword(const PropertyKind *kind, Str name);

// A set of flags has a bit for each keyword after the first.
uint64_t property_flag_bits(const PropertyKind *kind, const Keyword *keyword);
const Attr *property_flags(Context *ctx, const PropertyKind *kind, uint64_t bits);

// The one spelling of `value`, so that equal enumerations and sets are the same pointer. NULL if
// it is not of this kind.
const Attr *property_canonical(Context *ctx, const PropertyKind *kind, const Attr *value);

// Whether values of this kind have several spellings.
bool property_has_spellings(const PropertyKind *kind);

// In words, on the scratch arena: the whole kind, and its keywords alone.
const char *property_kind_text(Context *ctx, const PropertyKind *kind);
const char *property_keywords_text(Context *ctx, const PropertyKind *kind);

#endif
