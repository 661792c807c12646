// What a row's strings say about an op's operands, results and properties. Queries on an op expect
// it to have been verified, and a name to be one that its row declares.
#ifndef BUFD_CORE_IR_SIGNATURE_H
#define BUFD_CORE_IR_SIGNATURE_H

#include "core/ir/op.h"

// Marks on a group of operands or results. Effects count only for values that are memrefs.
typedef uint32_t Marks;
enum {
  MARK_READ = 1 << 0,
  MARK_WRITE = 1 << 1,
  MARK_FREE = 1 << 2,
  MARK_ALLOC = 1 << 3,   // A result on the heap.
  MARK_STACK = 1 << 4,   // A result on the stack.
  MARK_VIEWED = 1 << 5,  // The op's memref results are views of this operand.
  MARK_INIT = 1 << 6,    // Destinations or loop-carried values, tied to the results in order.
  MARK_YIELD = 1 << 7,   // What an OP_RETURN_LIKE op hands on.
  MARK_EXPOSED = 1 << 8, // A result that is no buffer gives access to this operand.
  MARK_SHIFT = 1 << 9,   // The bytes by which a view moves the aligned pointer.
};

Span op_operand_group(const Op *op, const char *name);
Span op_result_group(const Op *op, const char *name);

// The first value of a group, or NULL if it is empty.
Value *op_named_operand(const Op *op, const char *name);

// The first group that has this mark. Empty if there is none, or the op is unknown.
Span op_marked_operands(const Op *op, Marks mark);

Marks op_operand_marks(const Op *op, uint32_t operand);
Marks op_result_marks(const Op *op, uint32_t result);

bool op_info_has_property(const OpInfo *info, Str name);

// NULL if the property has no default.
const Attr *op_info_property_default(const OpInfo *info, Str name);

// For op_create: adds the defaults of missing properties, and operandSegmentSizes where the row
// needs it, it is missing, and the state has a size for each group. Gives enumerations and sets of
// flags their one spelling.
void signature_complete(OpState *state);

#endif
