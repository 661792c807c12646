// The interpreter's exact ops on floats: those that IEEE 754 defines and that passes fold. Other
// ops, such as math.exp, are opaque.
#include "core/check/machine.h"

#include "core/ir/float_literal.h"

#include <math.h>

static double operand_value(const Op *op, Number number) {
  return float_value(type_element_or_self(op_operand_type(op, 0)), (uint64_t)number.value);
}

// Machines differ in which NaN they give, so there is just one.
static int64_t result_bits(const Op *op, double value) {
  return (int64_t)float_bits(type_element_or_self(op->results->type), isnan(value) ? NAN : value);
}

static double greater(double a, double b) {
  return a > b || (a == b && !signbit(a)) ? a : b;
}

static double lesser(double a, double b) {
  return a < b || (a == b && signbit(a)) ? a : b;
}

#define FLOAT_OPS(X)                                                                               \
  X(arith, addf, a + b)                                                                            \
  X(arith, subf, a - b)                                                                            \
  X(arith, mulf, (a * b))                                                                          \
  X(arith, divf, a / b)                                                                            \
  X(arith, negf, -a)                                                                               \
  X(arith, extf, a)                                                                                \
  X(arith, truncf, a)                                                                              \
  X(arith, maximumf, isnan(a) ? a : greater(a, b))                                                 \
  X(arith, minimumf, isnan(a) ? a : lesser(a, b))                                                  \
  X(arith, maxnumf, isnan(b) ? a : greater(a, b))                                                  \
  X(arith, minnumf, isnan(b) ? a : lesser(a, b))                                                   \
  X(math, absf, signbit(a) ? -a : a)

#define X(dialect, name, expression)                                                               \
  static int64_t compute_##name(Machine *m, const Op *op, const Number *in) {                      \
    double a = operand_value(op, in[0]), b = operand_value(op, in[op->operand_count - 1]);         \
    (void)m, (void)b;                                                                              \
    return result_bits(op, expression);                                                            \
  }
FLOAT_OPS(X)
#undef X

// The predicates are false, six ordered ones, ord, the same six unordered, uno and true.
static int64_t compute_compare(Machine *m, const Op *op, const Number *in) {
  (void)m;
  double a = operand_value(op, in[0]), b = operand_value(op, in[1]);
  int64_t predicate = op_property(op, "predicate")->value;
  const bool holds[] = {false,  a == b,  (a > b), a >= b,  (a < b), a <= b, a != b, true,
                        a == b, (a > b), a >= b,  (a < b), a <= b,  a != b, false,  true};
  return isnan(a) || isnan(b) ? predicate >= 8 : holds[predicate];
}

static int64_t compute_from_signed(Machine *m, const Op *op, const Number *in) {
  (void)m;
  return result_bits(op, (double)as_signed(op, *in));
}

static int64_t compute_from_unsigned(Machine *m, const Op *op, const Number *in) {
  (void)m;
  return result_bits(op, (double)as_unsigned(op, *in));
}

// Out of range the result is poison, so any will do.
static int64_t compute_to_integer(Machine *m, const Op *op, const Number *in) {
  (void)m;
  double value = operand_value(op, *in);
  if (value >= 0 && value < 0x1p64)
    return (int64_t)(uint64_t)value;
  return value < 0 && value >= -0x1p63 ? (int64_t)value : 0;
}

#define X(dialect, name, expression) {#dialect "." #name, .compute = compute_##name},
const Semantics float_semantics[] = {
    {"arith.cmpf", .compute = compute_compare},
    {"arith.fptosi", .compute = compute_to_integer},
    {"arith.fptoui", .compute = compute_to_integer},
    {"arith.sitofp", .compute = compute_from_signed},
    {"arith.uitofp", .compute = compute_from_unsigned},
    FLOAT_OPS(X){NULL},
};
#undef X
