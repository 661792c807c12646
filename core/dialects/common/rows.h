// Pieces of rows that several dialects share.
#ifndef BUFD_CORE_DIALECTS_COMMON_ROWS_H
#define BUFD_CORE_DIALECTS_COMMON_ROWS_H

#include "core/ir/op.h"

#define FLOAT_LIKE "like<float>"
#define INT_LIKE "like<int>"
#define INT_OR_INDEX_LIKE "like<int|index>"

#define FASTMATH_KIND "#arith.fastmath{none|reassoc|nnan|ninf|nsz|arcp|contract|afn|*fast}"
#define FASTMATH_PROPERTY "fastmath:" FASTMATH_KIND "=<none>"
#define OPTIONAL_FASTMATH_PROPERTY "fastmath:" FASTMATH_KIND "?"
#define FASTMATH_FORMAT " (? fastmath ~ $fastmath )? "

// Columns of a pure op that maps over vectors and tensors, with its further traits.
#define ELEMENTWISE(more_traits) .traits = (OP_PURE | OP_ELEMENTWISE | (more_traits))

// Columns of an op whose operands and result have one type. `flags` is what its format has between
// the operands and the attributes.
#define UNARY(constraint, flags)                                                                   \
  .operands = "operand:=result", .results = "result:" constraint,                                  \
  .format = "$operand " flags " attr-dict : type($result)"
#define BINARY(constraint, flags)                                                                  \
  .operands = "lhs:=result, rhs:=result", .results = "result:" constraint,                         \
  .format = "$lhs , $rhs " flags " attr-dict : type($result)"

#define FLOAT_UNARY                                                                                \
  UNARY(FLOAT_LIKE, FASTMATH_FORMAT), .properties = FASTMATH_PROPERTY, ELEMENTWISE(0)
#define FLOAT_BINARY(more_traits)                                                                  \
  BINARY(FLOAT_LIKE, FASTMATH_FORMAT), .properties = FASTMATH_PROPERTY, ELEMENTWISE(more_traits)
#define INT_BINARY(more_traits) BINARY(INT_OR_INDEX_LIKE, ""), ELEMENTWISE(more_traits)

// Columns of a terminator that hands all its operands to its parent.
#define RETURN_LIKE(group)                                                                         \
  .operands = group ":any* yield", .format = "attr-dict (? $" group " : type($" group ") )?",      \
  .traits = OP_PURE | OP_TERMINATOR | OP_RETURN_LIKE

// Columns that give each result a fixed name. They take the row's `details`.
#define RESULT_NAMES(...)                                                                          \
  .name_result = name_result_from_details, .details = (const char *const[]) {                      \
    __VA_ARGS__                                                                                    \
  }
Str name_result_from_details(Context *ctx, const Op *op, uint32_t result);

// `prefix` and the value of an integer attribute, then `_` and its type unless that is index, as in
// c7_i32. An i1 gives true or false. On the scratch arena.
Str integer_constant_name(Context *ctx, const char *prefix, const Attr *integer);

#endif
