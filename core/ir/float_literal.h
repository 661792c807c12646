// Floating-point constants. Each value has one spelling, the one that mlir-opt prints, so equal
// values intern to the same attribute and every NaN keeps its payload.
#ifndef BUFD_CORE_IR_FLOAT_LITERAL_H
#define BUFD_CORE_IR_FLOAT_LITERAL_H

#include "core/ir/attr.h"

// The bits of the float type with this keyword, or 0 if there is none.
uint32_t float_width(Str keyword);

// Rounds to the nearest value of `type`.
const Attr *attr_float(Context *ctx, const Type *type, double value);

// From a decimal literal with an optional sign, or a hexadecimal bit pattern. NULL if the pattern
// is too wide for the type.
const Attr *attr_float_literal(Context *ctx, const Type *type, Str literal);

// For types of up to 64 bits: the pattern of a constant, the pattern nearest to a number, and the
// number that a pattern stands for. Bits above the type's width are ignored.
uint64_t float_attr_bits(const Attr *attr);
uint64_t float_bits(const Type *type, double value);
double float_value(const Type *type, uint64_t bits);

#endif
