// An index as a constant plus multiples of a few unknowns, so that `i + 4` and `i` can be compared.
#ifndef BUFD_CORE_ANALYSIS_LINEAR_H
#define BUFD_CORE_ANALYSIS_LINEAR_H

#include "core/analysis/order.h"

enum { LINEAR_TERMS = 4 };

typedef struct Linear {
  int64_t constant; // DYNAMIC if the index has no such form.
  uint32_t count;
  Position birth; // When the last of its unknowns is defined.
  struct {
    const void *name;
    int64_t factor;
  } terms[LINEAR_TERMS];
} Linear;

// `a + factor * b`.
Linear linear_add(Linear a, const Linear *b, int64_t factor);

// `a - b` if that is a constant, and otherwise DYNAMIC. An unknown of `a` or `b` that is born after
// `stable` may stand for another number in each.
int64_t linear_difference(const Linear *a, const Linear *b, Position stable);

// Whether they differ only in their constants. Those that do have one hash.
bool linear_same_terms(const Linear *a, const Linear *b);
uint64_t linear_hash_terms(const Linear *linear);

// The result of an op that adds, subtracts or scales indices, in terms of its operands.
typedef Linear LinearOperand(void *data, const Value *operand);
Linear linear_of_op(const Op *op, LinearOperand *operand, void *data);

#endif
