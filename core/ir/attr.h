// Attributes. They are immutable and interned in their context, so equal ones are the same pointer.
// Constructors copy what they are given, with one exception: the text of large constants is
// borrowed from the input, which must outlive the context.
#ifndef BUFD_CORE_IR_ATTR_H
#define BUFD_CORE_IR_ATTR_H

#include "core/ir/affine.h"
#include "core/ir/context.h"
#include "core/ir/type.h"

// Each kind lists the fields that it uses. The others are zero.
typedef enum AttrKind {
  ATTR_UNIT,
  ATTR_INTEGER,     // type, value; or type and decimal text, for a value that int64_t cannot hold.
  ATTR_FLOAT,       // type, text: the literal as it is printed. See float_literal.h.
  ATTR_STRING,      // text, unescaped; optional type.
  ATTR_TYPE,        // type.
  ATTR_SYMBOL,      // text: the root's name; items: nested names, each an ATTR_SYMBOL.
  ATTR_ARRAY,       // items.
  ATTR_DICT,        // entries, sorted by name.
  ATTR_DENSE_ARRAY, // type: of an element; ints, or items when the elements are floats or wide.
  ATTR_DENSE,       // type, text (borrowed): what stands between the brackets of dense<...>.
  ATTR_SPARSE,      // type, text (borrowed), likewise.
  ATTR_RESOURCE,    // type, text: the key in dense_resource<...>.
  ATTR_AFFINE_MAP,  // dims, symbols, exprs.
  ATTR_INTEGER_SET, // dims, symbols, exprs; ints: 1 where `expr == 0`, 0 where `expr >= 0`.
  ATTR_STRIDED,     // ints: the strides; value: the offset.
  ATTR_DISTINCT,    // value: its identity; items: the one attribute referred to.
  ATTR_DIALECT,     // text: all that follows the '#'; optional type.
  ATTR_LOC_UNKNOWN,
  ATTR_LOC_FILE,     // text; ints: line and column, then for a range another such pair.
  ATTR_LOC_NAME,     // text; items: no child or one.
  ATTR_LOC_CALLSITE, // items: callee, caller.
  ATTR_LOC_FUSED,    // items; optional metadata.
} AttrKind;

typedef struct NamedAttr {
  Str name;
  const Attr *value;
} NamedAttr;

typedef VEC(NamedAttr) NamedAttrVec;
typedef VEC(const Attr *) AttrVec;

struct Attr {
  AttrKind kind;
  uint32_t count; // Of items, entries, ints and exprs.
  uint32_t dims, symbols;
  const Type *type;
  // An integer is sign-extended from its width, except that unsigned types and i1 are
  // zero-extended. A ui64 holds its bits.
  int64_t value;
  Str text; // Ends in NUL unless borrowed.
  const Attr *const *items;
  const NamedAttr *entries;
  const int64_t *ints;
  const AffineExpr *const *exprs;
  const Attr *metadata;

  // Set by attr_intern.
  uint32_t id;    // Dense, from 0, in order of creation.
  uint32_t depth; // Of nested types and attributes, 1 for a leaf.
};

// The general constructor. To change a field, copy the struct and intern the copy.
const Attr *attr_intern(Context *ctx, const Attr *description);

const Attr *attr_file_location(Context *ctx, Str file, int64_t line, int64_t column);
const Attr *attr_unit(Context *ctx);
const Attr *attr_bool(Context *ctx, bool value);
const Attr *attr_integer(Context *ctx, const Type *type, int64_t value); // Wraps to the width.
const Attr *attr_i64(Context *ctx, int64_t value);
const Attr *attr_index(Context *ctx, int64_t value);
const Attr *attr_string(Context *ctx, Str text);
const Attr *attr_type(Context *ctx, const Type *type);
const Attr *attr_symbol(Context *ctx, Str name);
const Attr *attr_array(Context *ctx, const Attr *const *items, uint32_t count);
const Attr *attr_int_array(Context *ctx, uint32_t width, const int64_t *values, uint32_t count);
const Attr *attr_strided(Context *ctx, const int64_t *strides, uint32_t rank, int64_t offset);

// #name<body>, as in ("arith.fastmath", "none").
const Attr *attr_dialect(Context *ctx, const char *name, Str body);

// Whether `attr` is #name<...>. If so, and `body` is not NULL, it gets what the brackets hold.
bool attr_is_dialect(const Attr *attr, const char *name, Str *body);

// `attr` may be NULL.
static inline bool attr_is(const Attr *attr, AttrKind kind) {
  return attr && attr->kind == kind;
}
static inline bool attr_is_location(const Attr *attr) {
  return attr->kind >= ATTR_LOC_UNKNOWN;
}

// Sorts `entries` in place. Their names must differ.
const Attr *attr_dict(Context *ctx, NamedAttr *entries, uint32_t count);

// Sorts `entries` by name, and returns one whose name is repeated, or NULL.
const NamedAttr *named_attrs_sort(Context *ctx, NamedAttr *entries, uint32_t count);

// They need not be sorted. NULL if none has the name.
static inline NamedAttr *named_attrs_find(const NamedAttrVec *entries, Str name) {
  for (uint32_t i = 0; i < entries->count; i++)
    if (str_equal(entries->items[i].name, name))
      return &entries->items[i];
  return NULL;
}

// `dict` may be NULL, which stands for the empty dictionary.
const Attr *dict_find(const Attr *dict, Str name);
static inline const Attr *dict_get(const Attr *dict, const char *name) {
  return dict_find(dict, str(name));
}

// A copy with one entry set, or removed if `value` is NULL. An empty result is NULL.
const Attr *dict_with(Context *ctx, const Attr *dict, Str name, const Attr *value);

// Whether it is a constant tensor with the shape and the element type of `shaped`.
bool attr_can_fill(const Attr *value, const Type *shaped);

#endif
