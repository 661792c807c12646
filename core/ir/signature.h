// What a row's strings say about an op's operands, results and properties. Queries on an op expect
// it to have been verified, and a name to be one that its row declares.
#ifndef BUFD_CORE_IR_SIGNATURE_H
#define BUFD_CORE_IR_SIGNATURE_H

#include "core/ir/op.h"

// Marks on a group of operands or results. Effects count only for values that are buffers, and
// passes ask for them through effects.h.
enum {
  // What the op does with an operand.
  MARK_READ = 1 << 0,
  MARK_WRITE = 1 << 1,       // On a result: the op gives it contents.
  MARK_OVERWRITE = 1 << 2,   // It writes every element.
  MARK_ELEMENTWISE = 1 << 3, // It visits each element once, in step with other such operands.
  MARK_COPIED = 1 << 4,      // Its elements go unchanged to what the op overwrites or allocates.
  MARK_FREE = 1 << 5,

  // How an operand can be reached afterwards.
  MARK_STORED = 1 << 6,    // From the operands that the op writes, or else from a global.
  MARK_EXPOSED = 1 << 7,   // Through a result that is no buffer, such as an address or a tensor.
  MARK_ASYNC = 1 << 8,     // The op goes on accessing it until an op with OP_WAITS has run.
  MARK_KEPT = 1 << 9,      // By any later op whose effects are not all stated.
  MARK_BORROWED = 1 << 10, // In no way, although the op has effects that are not stated.

  // What the op's buffer results are to an operand. The last three imply the first.
  MARK_VIEWED = 1 << 11,   // Some part of it.
  MARK_SAME = 1 << 12,     // All of it, with the same sizes.
  MARK_RESHAPED = 1 << 13, // All of it, with the elements in the same order.
  MARK_SLICED = 1 << 14,   // The slice that the op's offsets, sizes and strides give.
  MARK_SHIFT = 1 << 15,    // A view moves the aligned pointer: by these bytes, or of this buffer.

  // Where a result comes from.
  MARK_ALLOC = 1 << 16,  // The heap.
  MARK_STACK = 1 << 17,  // The stack.
  MARK_LOADED = 1 << 18, // The memory of an operand that the op reads.
  MARK_GLOBAL = 1 << 19, // The global that the op's `name` refers to.

  MARK_MEASURED = 1 << 22, // The result is its size along the dimension that the next operand
                           // gives, or else its rank.
  MARK_ATOMIC = 1 << 23,   // Threads may synchronize through it, so the op orders other accesses.
  MARK_WIDENED = 1 << 24,  // The results tell its layout, or lead to the rest of its allocation.
  MARK_INIT = 1 << 20,     // Destinations or loop-carried values, tied to the results in order.
  MARK_YIELD = 1 << 21,    // What an OP_RETURN_LIKE op hands on.
};

Span op_operand_group(const Op *op, const char *name);
Span op_result_group(const Op *op, const char *name);

// The first value of a group, or NULL if it is empty.
Value *op_named_operand(const Op *op, const char *name);

// The first group that has this mark. With none, or an unknown op, it is empty and comes last.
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
