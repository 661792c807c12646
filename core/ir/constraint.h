// What a row asks of the type of an operand or result. docs/op-rows.md defines the notation.
#ifndef BUFD_CORE_IR_CONSTRAINT_H
#define BUFD_CORE_IR_CONSTRAINT_H

#include "core/ir/row_reader.h"
#include "core/ir/type.h"

// How one type follows from another.
typedef enum Derivation {
  DERIVE_NOTHING,
  DERIVE_SAME,
  DERIVE_ELEMENT,
  DERIVE_BOOLS,
  DERIVE_TENSOR,
} Derivation;

// One alternative. It has a `fixed` type, a `type_name`, a `derivation` or a `family`, or else it
// is like<inner>.
typedef struct Constraint {
  const Type *fixed;
  Str type_name; // Of a dialect's type, with any parameters.
  Derivation derivation;
  Str source_name;
  const struct Part *source; // What `source_name` names. The signature sets it.
  const struct TypeFamily *family;
  struct Constraint *inner; // What stands in angle brackets, or NULL.
  struct Constraint *next;  // The next alternative, or NULL.
} Constraint;

Constraint *constraint_read(RowReader *reader);

// NULL if `source` is NULL or nothing follows from it.
const Type *derive_type(Context *ctx, Derivation derivation, const Type *source);

// Gives the type that a group or property has in the op at hand, or NULL.
typedef struct TypeSources {
  const Type *(*type_of)(const void *data, const struct Part *source);
  const void *data;
} TypeSources;

bool constraint_accepts(Context *ctx, const Constraint *constraint, const Type *type,
                        const TypeSources *sources);

// In words, on the scratch arena.
const char *constraint_text(Context *ctx, const Constraint *constraint, const TypeSources *sources);

#endif
