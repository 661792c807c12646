// An index as a constant plus multiples of unknowns, so that `i + 4` and `i` can be compared.
#ifndef BUFD_CORE_ANALYSIS_LINEAR_H
#define BUFD_CORE_ANALYSIS_LINEAR_H

#include "core/analysis/order.h"

// A sum of multiples of unknowns. Equal sums from one table are one pointer.
typedef struct Sum Sum;

typedef struct SumTable {
  Arena *arena;
  HashSet sums;
} SumTable;

typedef struct Linear {
  int64_t constant; // DYNAMIC if the index has no such form.
  const Sum *sum;   // NULL if it is a constant.
  Position birth;   // When the last of its unknowns is defined.
  bool met_bound;   // Some sum that went into it took too much work.
} Linear;

Linear linear_unknown(SumTable *table, const void *name, Position birth);

// `a + factor * b`. The time is logarithmic for each unknown that it changes, and bounded.
Linear linear_add(SumTable *table, Linear a, const Linear *b, int64_t factor);

// `a - b` if that is a constant, and otherwise DYNAMIC. An unknown of `a` or `b` that is born after
// `stable` may stand for another number in each.
int64_t linear_difference(const Linear *a, const Linear *b, Position stable);

// The same for all that differ only in their constants. For one unknown, it is the name of that.
const void *linear_name(const Linear *linear);

// How many times it holds `unknown`, which linear_unknown gave.
int64_t linear_factor(const Linear *linear, const Linear *unknown);

// The result of an op that adds, subtracts or scales indices, in terms of its operands.
typedef Linear LinearOperand(void *data, const Value *operand);
Linear linear_of_op(SumTable *table, const Op *op, LinearOperand *operand, void *data);

#endif
