// Integer constants of any width, from their text. `digits` is decimal, or hexadecimal after "0x",
// and `type` is an integer type or index.
#ifndef BUFD_CORE_IR_INTEGER_LITERAL_H
#define BUFD_CORE_IR_INTEGER_LITERAL_H

#include "core/ir/attr.h"

static inline uint32_t integer_width(const Type *type) {
  return type->kind == TYPE_INDEX ? 64 : type->width;
}

// A signless type takes both the signed and the unsigned range. No type takes a magnitude of more
// than NATURAL_BITS bits.
bool integer_literal_fits(const Type *type, bool negative, Str digits);

// NULL if it does not fit.
const Attr *attr_integer_literal(Context *ctx, const Type *type, bool negative, Str digits);

// From a bit pattern, in which a set top bit makes a signed type's value negative. NULL if the
// pattern is too wide.
const Attr *attr_integer_bits(Context *ctx, const Type *type, Str digits);

#endif
