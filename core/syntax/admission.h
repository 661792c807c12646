// Which names a reader lets in though no row or table describes them. The rule is mlir-opt's:
// what it registers is accepted, other dialects need Context.allow_unregistered, and a name that
// one of our own dialects has never had is a mistake.
#ifndef BUFD_CORE_SYNTAX_ADMISSION_H
#define BUFD_CORE_SYNTAX_ADMISSION_H

#include "core/ir/op.h"

// Whether the context or mlir-opt has the dialect with which an op, type or attribute name starts.
bool dialect_is_registered(const Context *ctx, Str name);

// Whether the op has no row, though a tool that is built on MLIR may know how to bufferize it or
// what it allocates. Most of MLIR's own dialects have no such ops.
bool op_may_be_known_elsewhere(const Op *op);

// Whether a tensor's element type can be a memref's. Few types of MLIR's own dialects can. Those of
// any other dialect may, since only the tool that defines them can tell.
bool memref_admits_element(const Type *element);

// These stop the job with a diagnostic at `loc`, or do nothing.
void admit_op(Context *ctx, const OpInfo *info, Loc loc);
void admit_dialect_text(Context *ctx, char sigil, Str text, Loc loc); // After the '#' or '!'.

// Whether an op of this name may be in the input. It interns nothing.
bool op_name_is_admitted(const Context *ctx, Str name);

// A `nearest_hint` among the rows, on the scratch arena. For an op of a dialect that has no rows,
// it is "" unless one is very close.
const char *op_name_suggestion(Context *ctx, Str name);

#endif
