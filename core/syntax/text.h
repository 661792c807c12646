// Whole modules as MLIR text, in and out.
#ifndef BUFD_CORE_SYNTAX_TEXT_H
#define BUFD_CORE_SYNTAX_TEXT_H

#include "core/ir/module.h"
#include "core/support/number.h"
#include "core/support/writer.h"

// `source` need not end in NUL, and must outlive the context. Its first line has the number
// `first_line`. Unless the text is one builtin.module, its ops are wrapped in one. The result has
// not been verified. If the context `recovers`, a module comes back even after errors.
Module *parse_module(Context *ctx, Str source, uint32_t first_line);

// One type or attribute that fills `text`, which must outlive the context. Errors point at `where`.
const Type *parse_type_text(Context *ctx, Str text, Loc where);
const Attr *parse_attr_text(Context *ctx, Str text, Loc where);

// Whether it is a '#' or '!' and then what may name an alias.
bool is_alias_name(Str name);

typedef struct PrintOptions {
  bool generic;
  bool debug_info;
  bool local_scope;     // No aliases.
  Bound elements;       // A constant with more is printed as dense_resource<__elided__>.
  Bound resource_bytes; // A resource whose text is longer is left out.
} PrintOptions;

// The IR must be valid. The writer is not flushed, and must not be on the scratch arena.
void print_module(Context *ctx, Writer *out, const Module *module, PrintOptions options);

// One op with the ops in it, without aliases or resources.
void print_op_alone(Context *ctx, Writer *out, Op *op, PrintOptions options);

#endif
