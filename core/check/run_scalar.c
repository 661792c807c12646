// The interpreter's ops on integers. What is computed from an undefined number is undefined.
#include "core/check/machine.h"

static uint32_t operand_width(const Op *op) {
  const Type *type = type_element_or_self(op_operand_type(op, 0));
  return type->kind == TYPE_INDEX || type->width > 64 ? 64 : type->width;
}

// A number is kept sign-extended, except that an i1 is 0 or 1.
static int64_t as_signed(const Op *op, Number number) {
  return operand_width(op) == 1 ? -number.value : number.value;
}

static uint64_t as_unsigned(const Op *op, Number number) {
  uint32_t width = operand_width(op);
  return width == 64 ? (uint64_t)number.value
                     : (uint64_t)number.value & (((uint64_t)1 << width) - 1);
}

// Each has `a` and `b` as signed numbers, and `u` and `v` as unsigned ones. The last column says
// whether it divides.
#define BINARY_OPS(X)                                                                              \
  X(addi, u + v, false)                                                                            \
  X(subi, u - v, false)                                                                            \
  X(muli, (u * v), false)                                                                          \
  X(divsi, b == -1 ? 0 - (uint64_t)a : (uint64_t)(a / b), true)                                    \
  X(divui, u / v, true)                                                                            \
  X(remsi, b == -1 ? 0 : a % b, true)                                                              \
  X(remui, u % v, true)                                                                            \
  X(andi, (u & v), false)                                                                          \
  X(ori, u | v, false)                                                                             \
  X(xori, u ^ v, false)                                                                            \
  X(shli, u << v % 64, false)                                                                      \
  X(shrsi, a >> v % 64, false)                                                                     \
  X(shrui, u >> v % 64, false)                                                                     \
  X(minsi, a < b ? a : b, false)                                                                   \
  X(minui, u < v ? u : v, false)                                                                   \
  X(maxsi, a > b ? a : b, false)                                                                   \
  X(maxui, u > v ? u : v, false)

#define X(name, expression, divides)                                                               \
  static Number compute_##name(Machine *m, const Op *op, const Number *in) {                       \
    int64_t a = as_signed(op, in[0]), b = as_signed(op, in[1]);                                    \
    uint64_t u = as_unsigned(op, in[0]), v = as_unsigned(op, in[1]);                               \
    EXPECT(m, !(divides) || (in[1].defined && b && v), "divides by zero or an undefined value");   \
    (void)a, (void)u;                                                                              \
    return (Number){(int64_t)(expression), in[0].defined && in[1].defined};                        \
  }
BINARY_OPS(X)
#undef X

static Number compute_compare(Machine *m, const Op *op, const Number *in) {
  (void)m;
  int64_t x = as_signed(op, in[0]), y = as_signed(op, in[1]);
  uint64_t u = as_unsigned(op, in[0]), v = as_unsigned(op, in[1]);
  const bool by_predicate[] = {x == y, x != y,  (x < y), x <= y,  (x > y),
                               x >= y, (u < v), u <= v,  (u > v), u >= v};
  return (Number){by_predicate[op_property(op, "predicate")->value],
                  in[0].defined && in[1].defined};
}

static Number compute_signed_cast(Machine *m, const Op *op, const Number *in) {
  (void)m;
  return (Number){as_signed(op, *in), in->defined};
}

static Number compute_unsigned_cast(Machine *m, const Op *op, const Number *in) {
  (void)m;
  return (Number){(int64_t)as_unsigned(op, *in), in->defined};
}

static Number compute_select(Machine *m, const Op *op, const Number *in) {
  (void)m, (void)op;
  return in->defined ? in[in->value ? 1 : 2] : (Number){0};
}

static void run_select(Machine *m, const Op *op) {
  if (!type_is_shaped(op->results->type) && !datum_operand(m, op, 0).number.defined)
    define(m, op->results, (Datum){0});
  else
    define(m, op->results, datum_operand(m, op, int_operand(m, op, 0) ? 1 : 2));
}

static void run_cast(Machine *m, const Op *op) {
  EXPECT(m, op->operand_count == 1 && op->result_count == 1, "is interpreted only on one value");
  define(m, op->results, datum_operand(m, op, 0));
}

static void run_constant(Machine *m, const Op *op) {
  const Attr *value = op_property(op, "value");
  if (value->kind == ATTR_INTEGER)
    define(m, op->results, known(value->value));
  else
    give(m, op, view_of_constant(m, HOME_VALUE, value));
}

static void run_poison(Machine *m, const Op *op) {
  const Type *type = op->results->type;
  if (!type_is_shaped(type) || type_is_memref(type)) {
    define(m, op->results, (Datum){0});
    return;
  }
  EXPECT(m, type_has_static_shape(type), "is interpreted only with a static shape");
  new_result(m, op, HOME_VALUE, 0);
}

// Also affine.apply, whose map has one result.
static void run_affine_bound(Machine *m, const Op *op) {
  const Attr *map = op_property(op, "map");
  Datum bound = {0};
  for (uint32_t i = 0; i < map->count; i++) {
    int64_t value = apply_map(m, op, map, i, (Span){0, op->operand_count});
    if (i == 0 || (value < bound.number.value) == op_is(op, "affine.min"))
      bound = known(value);
  }
  define(m, op->results, bound);
}

static void run_loop_index(Machine *m, const Op *op) {
  EXPECT(m, m->loop_indices, "is outside a payload");
  define(m, op->results, known(m->loop_indices[op_property(op, "dim")->value]));
}

static void run_assert(Machine *m, const Op *op) {
  EXPECT(m, int_operand(m, op, 0), "fails");
}

static void run_print(Machine *m, const Op *op) {
  if (!op->operand_count)
    return;
  const Type *element = type_element_or_self(op_operand_type(op, 0));
  Datum datum = datum_operand(m, op, 0);
  if (!datum.view) {
    VEC_PUSH(&m->ctx->arena, &m->observed.printed, datum.number);
    return;
  }
  FOR_EACH_POINT (at, datum.view->rank, datum.view->sizes)
    VEC_PUSH(&m->ctx->arena, &m->observed.printed,
             wrapped(element, view_load(m, datum.view, at).number));
}

#define X(name, expression, divides) {"arith." #name, .compute = compute_##name},
const Semantics scalar_semantics[] = {
    {"affine.apply", run_affine_bound},
    {"affine.max", run_affine_bound},
    {"affine.min", run_affine_bound},
    {"arith.bitcast", .compute = compute_signed_cast},
    {"arith.cmpi", .compute = compute_compare},
    {"arith.constant", run_constant},
    {"arith.extsi", .compute = compute_signed_cast},
    {"arith.extui", .compute = compute_unsigned_cast},
    {"arith.index_cast", .compute = compute_signed_cast},
    {"arith.index_castui", .compute = compute_unsigned_cast},
    {"arith.select", run_select, compute_select},
    {"arith.trunci", .compute = compute_signed_cast},
    {"builtin.unrealized_conversion_cast", run_cast},
    {"cf.assert", run_assert},
    {"linalg.index", run_loop_index},
    {"tensor.bitcast", .compute = compute_signed_cast},
    {"tensor.cast", run_cast},
    {"ub.poison", run_poison},
    {"vector.print", run_print},
    BINARY_OPS(X){NULL},
};
#undef X
