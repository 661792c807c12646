// Checks that the types at two ends of an edge agree. They allocate nothing unless they fail.
#ifndef BUFD_CORE_DIALECTS_COMMON_CHECKS_H
#define BUFD_CORE_DIALECTS_COMMON_CHECKS_H

#include "core/ir/op.h"

// The types of a run of values, or a plain list of types. One of the four pointers is set.
typedef struct TypeRun {
  const char *noun; // What a message calls one of them, as in "yielded value".
  uint32_t count;
  const Use *operands;
  const Value *results;
  Value *const *arguments;
  const Type *const *types;
} TypeRun;

// Those from `first` on, which must not be past the end.
TypeRun operands_from(const Op *op, uint32_t first, const char *noun);
TypeRun arguments_from(const Block *block, uint32_t first, const char *noun);

TypeRun results_of(const Op *op, const char *noun);
TypeRun listed_types(Types types, const char *noun);

// Fails on `op` unless the two have the same length and the same types.
void require_same_types(Context *ctx, const Op *op, TypeRun actual, TypeRun expected);

// Fails if the entry block of any region has arguments.
void require_no_arguments(Context *ctx, const Op *op);

// The operands from `first` on, and the results, are those of the function type `callee`.
void require_call_types(Context *ctx, const Op *op, uint32_t first, const Type *callee);

#endif
