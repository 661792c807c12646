// The interpreter's ops on integers. What is computed from an undefined number is undefined.
#include "tests/differential/machine.h"

#define BINARY_OPS(X)                                                                              \
  X(addi, (uint64_t)a + (uint64_t)b)                                                               \
  X(subi, (uint64_t)a - (uint64_t)b)                                                               \
  X(muli, ((uint64_t)a) * (uint64_t)b)                                                             \
  X(divsi, a / b)                                                                                  \
  X(remsi, a % b)                                                                                  \
  X(andi, (a & b))                                                                                 \
  X(ori, a | b)                                                                                    \
  X(xori, a ^ b)                                                                                   \
  X(minsi, a < b ? a : b)                                                                          \
  X(maxsi, a > b ? a : b)

#define X(name, expression)                                                                        \
  static int64_t compute_##name(int64_t a, int64_t b) {                                            \
    return (int64_t)(expression);                                                                  \
  }
BINARY_OPS(X)
#undef X

static void run_constant(Machine *m, const Op *op) {
  const Attr *value = op_property(op, "value");
  if (value->kind == ATTR_INTEGER)
    define(m, op->results, known(value->value));
  else
    give(m, op, view_of_constant(m, HOME_VALUE, value));
}

static void run_compare(Machine *m, const Op *op) {
  Number a = datum_of(m, op_operand(op, 0))->number, b = datum_of(m, op_operand(op, 1))->number;
  int64_t x = a.value, y = b.value;
  uint64_t u = (uint64_t)x, v = (uint64_t)y;
  const bool by_predicate[] = {x == y, x != y,  (x < y), x <= y,  (x > y),
                               x >= y, (u < v), u <= v,  (u > v), u >= v};
  define(m, op->results,
         (Datum){{by_predicate[op_property(op, "predicate")->value], a.defined && b.defined}});
}

static void run_select(Machine *m, const Op *op) {
  define(m, op->results, *datum_of(m, op_operand(op, int_operand(m, op, 0) ? 1 : 2)));
}

static void run_cast(Machine *m, const Op *op) {
  define(m, op->results, *datum_of(m, op_operand(op, 0)));
}

static void run_apply(Machine *m, const Op *op) {
  define(m, op->results,
         known(apply_map(m, op, op_property(op, "map"), 0, (Span){0, op->operand_count})));
}

static void run_loop_index(Machine *m, const Op *op) {
  define(m, op->results, known(m->loop_indices[op_property(op, "dim")->value]));
}

static void run_assert(Machine *m, const Op *op) {
  EXPECT(m, int_operand(m, op, 0), "fails");
}

static void run_print(Machine *m, const Op *op) {
  if (!op->operand_count)
    return;
  const Datum *datum = datum_of(m, op_operand(op, 0));
  if (!datum->view) {
    VEC_PUSH(&m->ctx->arena, &m->observed.printed, datum->number);
    return;
  }
  FOR_EACH_POINT (at, datum->view->rank, datum->view->sizes)
    VEC_PUSH(&m->ctx->arena, &m->observed.printed, view_load(m, datum->view, at));
}

#define X(name, expression) {"arith." #name, .compute = compute_##name},
const Semantics scalar_semantics[] = {
    {"affine.apply", run_apply},
    {"arith.cmpi", run_compare},
    {"arith.constant", run_constant},
    {"arith.index_cast", run_cast},
    {"arith.select", run_select},
    {"cf.assert", run_assert},
    {"linalg.index", run_loop_index},
    {"memref.cast", run_cast},
    {"tensor.cast", run_cast},
    {"vector.print", run_print},
    BINARY_OPS(X){NULL},
};
#undef X
