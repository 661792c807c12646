// The interpreter's ops on integers. Each row gives only a value: compute.c does the rest.
#include "core/check/machine.h"

static uint32_t operand_width(const Op *op) {
  const Type *type = type_element_or_self(op_operand_type(op, 0));
  return type->kind == TYPE_INDEX || type->width > 64 ? 64 : type->width;
}

// A number is kept sign-extended, except that an i1 is 0 or 1.
int64_t as_signed(const Op *op, Number number) {
  return operand_width(op) == 1 ? -number.value : number.value;
}

uint64_t as_unsigned(const Op *op, Number number) {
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
  X(ceildivsi, b == -1 ? 0 - (uint64_t)a : (uint64_t)(a / b + (a % b && (a < 0) == (b < 0))),      \
    true)                                                                                          \
  X(floordivsi, b == -1 ? 0 - (uint64_t)a : (uint64_t)(a / b - (a % b && (a < 0) != (b < 0))),     \
    true)                                                                                          \
  X(ceildivui, u / v + (u % v != 0), true)                                                         \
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

// The stand-in of an opaque divisor may be 0 where the divisor is not.
#define X(name, expression, divides)                                                               \
  static int64_t compute_##name(Machine *m, const Op *op, const Number *in) {                      \
    int64_t a = as_signed(op, in[0]), b = as_signed(op, in[1]);                                    \
    uint64_t u = as_unsigned(op, in[0]), v = as_unsigned(op, in[1]);                               \
    EXPECT(m, !(divides) || in[1].term || (in[1].defined && v),                                    \
           "divides by zero or an undefined value");                                               \
    (void)a, (void)u;                                                                              \
    return (divides) && !(b && v) ? 0 : (int64_t)(expression);                                     \
  }
BINARY_OPS(X)
#undef X

// arith numbers its predicates, and index names them.
static size_t predicate_of(const Op *op) {
  static const char *const names[] = {"eq>",  "ne>",  "slt>", "sle>", "sgt>",
                                      "sge>", "ult>", "ule>", "ugt>", "uge>"};
  const Attr *named = op_property(op, "pred");
  if (!named)
    return (size_t)op_property(op, "predicate")->value;
  Str name = named->text;
  str_split(&name, ' ');
  size_t predicate = 0;
  while (predicate + 1 < COUNT_OF(names) && !str_is(name, names[predicate]))
    predicate++;
  return predicate;
}

static int64_t compute_compare(Machine *m, const Op *op, const Number *in) {
  (void)m;
  int64_t x = as_signed(op, in[0]), y = as_signed(op, in[1]);
  uint64_t u = as_unsigned(op, in[0]), v = as_unsigned(op, in[1]);
  const bool by_predicate[] = {x == y, x != y,  (x < y), x <= y,  (x > y),
                               x >= y, (u < v), u <= v,  (u > v), u >= v};
  return by_predicate[predicate_of(op)];
}

static int64_t compute_signed_cast(Machine *m, const Op *op, const Number *in) {
  (void)m;
  return as_signed(op, *in);
}

static int64_t compute_unsigned_cast(Machine *m, const Op *op, const Number *in) {
  (void)m;
  return (int64_t)as_unsigned(op, *in);
}

static int64_t compute_select(Machine *m, const Op *op, const Number *in) {
  (void)m, (void)op;
  return in[in->value ? 1 : 2].value;
}

static void run_select(Machine *m, const Op *op) {
  if (type_is_shaped(op->results->type))
    define(m, op->results, datum_operand(m, op, int_operand(m, op, 0) ? 1 : 2));
  else
    run_elementwise(m, op);
}

static void run_cast(Machine *m, const Op *op) {
  SUPPORT(m,
          op->operand_count == 1 && op->result_count == 1 &&
              type_is_shaped(op_operand_type(op, 0)) == type_is_shaped(op->results->type),
          "is interpreted only between two shaped types, or two others");
  define(m, op->results, datum_operand(m, op, 0));
}

static void run_constant(Machine *m, const Op *op) {
  const Attr *value = op_property(op, "value");
  if (type_is_shaped(op->results->type))
    give(m, op, view_of_constant(m, HOME_VALUE, value));
  else
    define(m, op->results, (Datum){number_of_attr(value)});
}

static void run_poison(Machine *m, const Op *op) {
  const Type *type = op->results->type;
  if (!type_is_shaped(type) || type_is_memref(type)) {
    define(m, op->results, (Datum){0});
    return;
  }
  SUPPORT(m, type_has_static_shape(type), "is interpreted only with a static shape");
  new_result(m, op, HOME_VALUE, 0);
}

// Also affine.apply, whose map has one result.
static void run_affine_bound(Machine *m, const Op *op) {
  Span operands = {0, op->operand_count};
  define(m, op->results,
         (Datum){map_bound(m, op, op_property(op, "map"), operands, op_is(op, "affine.min"))});
}

// The radix of each of `count` indices. That of the first may be missing, and is never needed.
static void read_basis(Machine *m, const Op *op, uint32_t count, int64_t *basis) {
  SUPPORT(m, count <= MAX_RANK, "has too many indices to interpret");
  mixed_operands(m, op, "dynamic_basis", "static_basis",
                 basis + count - op_property(op, "static_basis")->count);
  for (uint32_t i = 1; i < count; i++)
    EXPECT(m, basis[i] > 0, "has a basis that is not positive");
}

static void run_linearize(Machine *m, const Op *op) {
  int64_t basis[MAX_RANK] = {0};
  uint32_t count = op_operand_group(op, "multi_index").count;
  read_basis(m, op, count, basis);
  uint64_t linear = 0;
  for (uint32_t i = 0; i < count; i++)
    linear = linear * (uint64_t)basis[i] + (uint64_t)int_operand(m, op, i);
  define(m, op->results, known((int64_t)linear));
}

static void run_delinearize(Machine *m, const Op *op) {
  int64_t basis[MAX_RANK] = {0}, rest = int_operand(m, op, 0);
  read_basis(m, op, op->result_count, basis);
  for (uint32_t i = op->result_count; i-- > 1;) {
    bool borrows = rest % basis[i] < 0;
    define(m, &op->results[i], known(rest % basis[i] + (borrows ? basis[i] : 0)));
    rest = rest / basis[i] - borrows;
  }
  if (op->result_count)
    define(m, op->results, known(rest));
}

static void run_loop_index(Machine *m, const Op *op) {
  SUPPORT(m, m->loop_indices, "is outside a payload");
  define(m, op->results, (Datum){m->loop_indices[op_property(op, "dim")->value]});
}

// A condition that is opaque is taken to hold.
static void run_assert(Machine *m, const Op *op) {
  EXPECT(m, datum_operand(m, op, 0).number.term || int_operand(m, op, 0), "fails");
}

static void run_print(Machine *m, const Op *op) {
  const Attr *text = op_property(op, "stringLiteral");
  if (text && m->rules->entry)
    observe_datum(m, (Observation){.what = "a printed text", .label = mix(1, text->id)},
                  type_index(m->ctx), (Datum){0}, OBSERVE_NOTHING);
  if (op->operand_count)
    observe_datum(m, (Observation){.what = "a printed value", .label = 1}, op_operand_type(op, 0),
                  datum_operand(m, op, 0), OBSERVE_CONTENTS);
}

#define X(name, expression, divides) {"arith." #name, .compute = compute_##name},
const Semantics scalar_semantics[] = {
    {"affine.apply", run_affine_bound},
    {"affine.delinearize_index", run_delinearize},
    {"affine.linearize_index", run_linearize},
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
    {"index.constant", run_constant},
    {"index.add", .compute = compute_addi},
    {"index.and", .compute = compute_andi},
    {"index.casts", .compute = compute_signed_cast},
    {"index.castu", .compute = compute_unsigned_cast},
    {"index.ceildivs", .compute = compute_ceildivsi},
    {"index.ceildivu", .compute = compute_ceildivui},
    {"index.cmp", .compute = compute_compare},
    {"index.divs", .compute = compute_divsi},
    {"index.divu", .compute = compute_divui},
    {"index.floordivs", .compute = compute_floordivsi},
    {"index.maxs", .compute = compute_maxsi},
    {"index.maxu", .compute = compute_maxui},
    {"index.mins", .compute = compute_minsi},
    {"index.minu", .compute = compute_minui},
    {"index.mul", .compute = compute_muli},
    {"index.or", .compute = compute_ori},
    {"index.rems", .compute = compute_remsi},
    {"index.remu", .compute = compute_remui},
    {"index.shl", .compute = compute_shli},
    {"index.shrs", .compute = compute_shrsi},
    {"index.shru", .compute = compute_shrui},
    {"index.sub", .compute = compute_subi},
    {"index.xor", .compute = compute_xori},
    {"linalg.index", run_loop_index},
    {"tensor.bitcast", .compute = compute_signed_cast},
    {"tensor.cast", run_cast},
    {"ub.poison", run_poison},
    {"vector.print", run_print},
    BINARY_OPS(X){NULL},
};
#undef X
