// Folding scalar integers of up to 64 bits. What is undefined or poison stays as it is.
#include "core/dialects/simplifiers.h"

enum { NARROW_INDEX_WIDTH = 32, INDEX_WIDTH = 64 };

// An integer, extended both ways.
typedef struct Bits {
  int64_t s;
  uint64_t u;
} Bits;

static Bits bits_of(uint64_t value, uint32_t width) {
  uint64_t sign = (uint64_t)1 << (width - 1), low = value & (sign | (sign - 1));
  return (Bits){(int64_t)((low ^ sign) - sign), low};
}

// 0 for a type that is not folded.
static uint32_t width_of(const Type *type) {
  if (type->kind == TYPE_INDEX)
    return INDEX_WIDTH;
  return type_is_signless(type, type->width) && type->width <= INDEX_WIDTH ? type->width : 0;
}

static bool constant_operand(const Op *op, uint32_t operand, uint32_t width, Bits *bits) {
  int64_t value = 0;
  if (!value_constant_int(op_operand(op, operand), &value))
    return false;
  *bits = bits_of((uint64_t)value, width);
  return true;
}

Value *integer_constant(Rewriter *rewriter, Op *user, const Type *type, int64_t value) {
  Builder builder = rewrite_builder(rewriter, user);
  return emit_constant(&builder, attr_integer(rewriter->ctx, type, value));
}

static bool fold_to(Rewriter *rewriter, Op *op, uint64_t value) {
  return rewrite_replace(rewriter, op,
                         integer_constant(rewriter, op, op->results->type, (int64_t)value));
}

static bool is_defined(IntegerOp kind, Bits a, Bits b, uint32_t width) {
  switch (kind) {
  case INT_SHL:
  case INT_SHRS:
  case INT_SHRU:
    return b.u < width;
  case INT_DIVU:
  case INT_CEILDIVU:
  case INT_REMU:
    return b.u != 0;
  case INT_DIVS:
  case INT_CEILDIVS:
  case INT_FLOORDIVS:
  case INT_REMS:
    return b.u != 0 && !(b.s == -1 && a.u == (uint64_t)1 << (width - 1));
  default:
    return true;
  }
}

static uint64_t compute(IntegerOp kind, Bits a, Bits b) {
  switch (kind) {
  case INT_ADD:
    return a.u + b.u;
  case INT_SUB:
    return a.u - b.u;
  case INT_MUL:
    return a.u * b.u;
  case INT_AND:
    return a.u & b.u;
  case INT_OR:
    return a.u | b.u;
  case INT_XOR:
    return a.u ^ b.u;
  case INT_SHL:
    return a.u << b.u;
  case INT_SHRS:
    return (uint64_t)(a.s >> b.u);
  case INT_SHRU:
    return a.u >> b.u;
  case INT_MAXS:
    return a.s > b.s ? a.u : b.u;
  case INT_MAXU:
    return a.u > b.u ? a.u : b.u;
  case INT_MINS:
    return a.s < b.s ? a.u : b.u;
  case INT_MINU:
    return a.u < b.u ? a.u : b.u;
  case INT_DIVS:
    return (uint64_t)(a.s / b.s);
  case INT_DIVU:
    return a.u / b.u;
  case INT_CEILDIVS:
    return (uint64_t)(a.s / b.s) + (a.s % b.s != 0 && (a.s < 0) == (b.s < 0));
  case INT_CEILDIVU:
    return a.u / b.u + (a.u % b.u != 0);
  case INT_FLOORDIVS:
    return (uint64_t)(a.s / b.s) - (a.s % b.s != 0 && (a.s < 0) != (b.s < 0));
  case INT_REMS:
    return (uint64_t)(a.s % b.s);
  default:
    return a.u % b.u;
  }
}

// Whether the operands can be had back from the result, read as signed and as unsigned.
typedef struct Exactness {
  bool s, u;
} Exactness;

static Exactness exactness(IntegerOp kind, Bits a, Bits b, Bits result) {
  Bits full = {0};
#define FITS(operation)                                                                            \
  (Exactness) {                                                                                    \
    !operation(a.s, b.s, &full.s) && full.s == result.s,                                           \
        !operation(a.u, b.u, &full.u) && full.u == result.u                                        \
  }
  switch (kind) {
  case INT_ADD:
    return FITS(__builtin_add_overflow);
  case INT_SUB:
    return FITS(__builtin_sub_overflow);
  case INT_MUL:
    return FITS(__builtin_mul_overflow);
  case INT_SHL:
    return (Exactness){result.s >> b.u == a.s, result.u >> b.u == a.u};
  case INT_SHRS:
  case INT_SHRU:
    return (Exactness){true, a.u >> b.u << b.u == a.u};
  case INT_DIVS:
    return (Exactness){a.s % b.s == 0, true};
  case INT_DIVU:
    return (Exactness){true, a.u % b.u == 0};
  default:
    return (Exactness){true, true};
  }
#undef FITS
}

static bool keeps_promises(const Op *op, Exactness exact) {
  const Attr *flags = op_property(op, "overflowFlags");
  bool is_exact = op_property(op, "isExact");
  return (exact.s || !(is_exact || (flags && strstr(flags->text.data, "nsw")))) &&
         (exact.u || !(is_exact || (flags && strstr(flags->text.data, "nuw"))));
}

static bool evaluate(const Op *op, IntegerOp kind, uint32_t width, Bits *result) {
  Bits a, b;
  if (!constant_operand(op, 0, width, &a) || !constant_operand(op, 1, width, &b) ||
      !is_defined(kind, a, b, width))
    return false;
  *result = bits_of(compute(kind, a, b), width);
  return keeps_promises(op, exactness(kind, a, b, *result));
}

// What `x op y` gives for a special y.
typedef enum Outcome { UNKNOWN, LEFT, ZERO, ONES } Outcome;

static const struct {
  Outcome zero, one, ones, itself;
} identities[] = {
    [INT_ADD] = {.zero = LEFT},
    [INT_SUB] = {.zero = LEFT, .itself = ZERO},
    [INT_MUL] = {.zero = ZERO, .one = LEFT},
    [INT_AND] = {.zero = ZERO, .ones = LEFT, .itself = LEFT},
    [INT_OR] = {.zero = LEFT, .ones = ONES, .itself = LEFT},
    [INT_XOR] = {.zero = LEFT, .itself = ZERO},
    [INT_SHL] = {.zero = LEFT},
    [INT_SHRS] = {.zero = LEFT},
    [INT_SHRU] = {.zero = LEFT},
    [INT_MAXS] = {.itself = LEFT},
    [INT_MAXU] = {.zero = LEFT, .ones = ONES, .itself = LEFT},
    [INT_MINS] = {.itself = LEFT},
    [INT_MINU] = {.zero = ZERO, .ones = LEFT, .itself = LEFT},
    [INT_DIVS] = {.one = LEFT},
    [INT_DIVU] = {.one = LEFT},
    [INT_CEILDIVS] = {.one = LEFT},
    [INT_CEILDIVU] = {.one = LEFT},
    [INT_FLOORDIVS] = {.one = LEFT},
    [INT_REMS] = {.one = ZERO},
    [INT_REMU] = {.one = ZERO},
};

static bool apply_identity(Rewriter *rewriter, Op *op, IntegerOp kind, uint32_t width,
                           uint32_t right) {
  Value *left = op_operand(op, 1 - right);
  Outcome outcome = left == op_operand(op, right) ? identities[kind].itself : UNKNOWN;
  Bits y;
  if (constant_operand(op, right, width, &y) && y.s >= -1 && y.s <= 1)
    outcome =
        (Outcome[]){identities[kind].ones, identities[kind].zero, identities[kind].one}[y.s + 1];
  if (outcome == LEFT)
    return rewrite_replace(rewriter, op, left);
  return outcome != UNKNOWN && fold_to(rewriter, op, outcome == ZERO ? 0 : UINT64_MAX);
}

bool simplify_integer(Rewriter *rewriter, Op *op) {
  const IntegerFold *fold = op->info->row->details;
  uint32_t width = width_of(op->results->type);
  if (width == 0)
    return false;
  Bits result, narrow;
  if (evaluate(op, fold->op, width, &result) &&
      (!fold->portable || (evaluate(op, fold->op, NARROW_INDEX_WIDTH, &narrow) &&
                           narrow.u == bits_of(result.u, NARROW_INDEX_WIDTH).u)))
    return fold_to(rewriter, op, result.u);
  return apply_identity(rewriter, op, fold->op, width, 1) ||
         (op_has(op, OP_COMMUTATIVE) && apply_identity(rewriter, op, fold->op, width, 0));
}

static bool compare(Predicate predicate, Bits a, Bits b) {
  const bool outcomes[] = {a.u == b.u, a.u != b.u,  (a.s < b.s), a.s <= b.s,  (a.s > b.s),
                           a.s >= b.s, (a.u < b.u), a.u <= b.u,  (a.u > b.u), a.u >= b.u};
  return outcomes[predicate];
}

bool simplify_comparison(Rewriter *rewriter, Op *op, Predicate predicate, bool portable) {
  uint32_t width = width_of(op_operand_type(op, 0));
  Bits a = {0}, b = {0};
  if (width == 0 || (op_operand(op, 0) != op_operand(op, 1) &&
                     !(constant_operand(op, 0, width, &a) && constant_operand(op, 1, width, &b))))
    return false;
  bool holds = compare(predicate, a, b);
  if (portable && holds != compare(predicate, bits_of(a.u, NARROW_INDEX_WIDTH),
                                   bits_of(b.u, NARROW_INDEX_WIDTH)))
    return false;
  return fold_to(rewriter, op, holds);
}

static bool fold_cast(Rewriter *rewriter, Op *op, bool is_signed) {
  uint32_t from = width_of(op_operand_type(op, 0)), to = width_of(op->results->type);
  Bits given;
  if (!from || !to || !constant_operand(op, 0, from, &given))
    return false;
  Bits result = bits_of(is_signed ? (uint64_t)given.s : given.u, to);
  return keeps_promises(op, (Exactness){result.s == given.s, result.u == given.u}) &&
         fold_to(rewriter, op, result.u);
}

bool simplify_signed_cast(Rewriter *rewriter, Op *op) {
  return fold_cast(rewriter, op, true);
}

bool simplify_unsigned_cast(Rewriter *rewriter, Op *op) {
  return fold_cast(rewriter, op, false);
}
