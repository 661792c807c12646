// Types and attributes as MLIR text.
#ifndef BUFD_CORE_IR_SPELLING_H
#define BUFD_CORE_IR_SPELLING_H

#include "core/ir/attr.h"
#include "core/support/writer.h"

// With no aliases, so the text stands alone.
void spell_type(Context *ctx, Writer *out, const Type *type);
void spell_attr(Context *ctx, Writer *out, const Attr *attr);

// For messages: on the scratch arena, and cut short with "..." when very long.
const char *type_text(Context *ctx, const Type *type);
const char *attr_text(Context *ctx, const Attr *attr);

#endif
