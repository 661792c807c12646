// The compiled form of a row's strings, for the verifier and the format interpreter. Other code
// asks through signature.h.
#ifndef BUFD_CORE_IR_SIGNATURE_PARTS_H
#define BUFD_CORE_IR_SIGNATURE_PARTS_H

#include "core/ir/constraint.h"
#include "core/ir/property.h"
#include "core/ir/signature.h"

#define SEGMENT_SIZES "operandSegmentSizes"
#define RESULT_SEGMENT_SIZES "resultSegmentSizes"

// Of each role, so that per-op tables fit on the stack.
enum { MAX_PARTS = 24 };

typedef enum Role {
  ROLE_OPERAND,
  ROLE_RESULT,
  ROLE_PROPERTY,
  ROLE_REGION,
  ROLE_SUCCESSOR,
  ROLE_COUNT,
} Role;

typedef enum Arity { ARITY_ONE, ARITY_OPTIONAL, ARITY_VARIADIC } Arity;

// A group of operands or results, a property, a region or a successor. An optional region is
// always there, but may be empty.
typedef struct Part {
  Str name; // Ends in NUL.
  Role role;
  Arity arity;
  uint32_t index; // Among the parts of its role.

  // Groups.
  Constraint *constraint;
  Marks marks;
  bool is_derived; // The constraint refers to another part.

  // Properties.
  const PropertyKind *kind;
  const Attr *fallback; // The default, or NULL.
} Part;

typedef struct Parts {
  Part *items;
  uint32_t count, capacity;
  uint32_t variable_count; // How many are optional or variadic.
  Marks marks;             // Of all of them together.
} Parts;

// What last passed the verifier. Ops of one kind tend to repeat it, and it is all interned.
typedef struct SignatureMemo {
  const Attr *properties;
  const OpInfo *parent;
  const Type *types[ROLE_RESULT + 1][MAX_PARTS];

  // The properties whose segment sizes were last read, and the groups that those gave.
  const Attr *grouped[ROLE_RESULT + 1];
  Span groups[ROLE_RESULT + 1][MAX_PARTS];
} SignatureMemo;

typedef struct Signature {
  Parts parts[ROLE_COUNT];
  bool has_segment_sizes, has_result_sizes; // Each is then also among the properties.
  SignatureMemo *memo;
} Signature;

// The property that lists the sizes of the operand or the result groups, or NULL if there is none.
static inline const char *signature_sizes_name(const Signature *signature, Role role) {
  if (role == ROLE_OPERAND)
    return signature->has_segment_sizes ? SEGMENT_SIZES : NULL;
  return signature->has_result_sizes ? RESULT_SEGMENT_SIZES : NULL;
}

// Stops the job if a string is faulty.
const Signature *signature_compile(Context *ctx, const OpRow *row);

// "operand", "result" and so on.
const char *role_name(Role role);

// NULL if there is none of that name. The second tries each role in turn.
const Part *parts_find(const Parts *parts, Str name);
const Part *signature_find(const Signature *signature, Str name);

// Shares `total` values among groups, whose optional and variadic ones all get one size. `spans`
// has room for MAX_PARTS. False if the number does not fit.
bool parts_share(const Parts *groups, uint32_t total, Span *spans);

// The same by a list of `sizes`, which may be NULL or any attribute. Their sum is not checked.
bool parts_split(const Parts *groups, const Attr *sizes, Span *spans);

// The same for an op's operands or results, by their segment sizes where the row has those.
bool op_group_spans(const Op *op, Role role, Span *spans);

// Whether the group has one value for each value of the group that its types derive from.
static inline bool part_follows(const Part *group, const Part *source) {
  return group->arity == ARITY_VARIADIC && source->arity == ARITY_VARIADIC;
}

#endif
