// A sum is a binary trie of its terms, which branches on the bits of their unknowns' numbers. Each
// node exists once, so a running total shares all but one path with the total before it.
#include "core/analysis/linear.h"

#include "core/ir/affine.h"

// How many nodes of sums and of affine expressions one op may visit.
enum { STEPS = 512 };

struct Sum {
  const void *name; // Of the unknown, if this is a single term.
  int64_t factor;
  const Sum *halves[2]; // Otherwise it has two terms or more, and one of these may be NULL.
  uint32_t number;      // Of the unknown. Unlike an address, it is the same on every run.
};

typedef struct Adder {
  SumTable *table;
  uint32_t steps;
  bool overflows;
} Adder;

static bool same_sum(const void *item, const void *key) {
  const Sum *a = item, *b = key;
  return a->name == b->name && a->factor == b->factor && a->halves[0] == b->halves[0] &&
         a->halves[1] == b->halves[1];
}

static const Sum *intern(SumTable *table, Sum key) {
  uint64_t hash = key.name ? hash_mix(hash_pointer(0, key.name), (uint64_t)key.factor)
                           : hash_pointer(hash_pointer(0, key.halves[0]), key.halves[1]);
  Sum *sum = hash_set_find(&table->sums, hash, same_sum, &key);
  if (!sum) {
    sum = arena_copy(table->arena, &key, sizeof key);
    hash_set_add(table->arena, &table->sums, hash, sum);
  }
  return sum;
}

Linear linear_unknown(SumTable *table, const void *name, Position birth) {
  return (Linear){0, intern(table, (Sum){name, 1, .number = table->sums.count}), birth};
}

static const Sum *half(const Sum *sum, uint32_t side, uint32_t depth) {
  if (!sum || !sum->name)
    return sum ? sum->halves[side] : NULL;
  return (sum->number >> depth & 1) == side ? sum : NULL;
}

static const Sum *add_sums(Adder *adder, const Sum *a, const Sum *b, int64_t factor,
                           uint32_t depth) {
  if (!b || !factor || !adder->steps)
    return a;
  if (!a && factor == 1)
    return b;
  if (a == b && factor == -1)
    return NULL;
  adder->steps--;
  if (b->name && (!a || a->name == b->name)) {
    int64_t total = size_add(a ? a->factor : 0, size_multiply(b->factor, factor));
    adder->overflows |= total == DYNAMIC;
    return total ? intern(adder->table, (Sum){b->name, total, .number = b->number}) : NULL;
  }
  const Sum *low = add_sums(adder, half(a, 0, depth), half(b, 0, depth), factor, depth + 1);
  const Sum *high = add_sums(adder, half(a, 1, depth), half(b, 1, depth), factor, depth + 1);
  const Sum *any = low ? low : high;
  return (low && high) || (any && !any->name) ? intern(adder->table, (Sum){.halves = {low, high}})
                                              : any;
}

static Linear add(Adder *adder, Linear a, const Linear *b, int64_t factor) {
  a.constant = size_add(a.constant, size_multiply(b->constant, factor));
  a.met_bound |= b->met_bound;
  if (a.constant == DYNAMIC || b->constant == DYNAMIC || factor == DYNAMIC)
    return (Linear){DYNAMIC, .met_bound = a.met_bound};
  a.birth = position_later(a.birth, b->birth);
  a.sum = add_sums(adder, a.sum, b->sum, factor, 0);
  return adder->overflows || !adder->steps ? (Linear){DYNAMIC, .met_bound = !adder->steps} : a;
}

Linear linear_add(SumTable *table, Linear a, const Linear *b, int64_t factor) {
  return add(&(Adder){table, STEPS}, a, b, factor);
}

int64_t linear_difference(const Linear *a, const Linear *b, Position stable) {
  if (a->sum != b->sum || (a->sum && (a->birth > stable || b->birth > stable)))
    return DYNAMIC;
  return size_add(a->constant, size_multiply(b->constant, -1));
}

const void *linear_name(const Linear *linear) {
  const Sum *sum = linear->sum;
  return sum && sum->factor == 1 ? sum->name : sum;
}

int64_t linear_factor(const Linear *linear, const Linear *unknown) {
  const Sum *sum = linear->sum;
  for (uint32_t bits = unknown->sum->number; sum && !sum->name; bits >>= 1)
    sum = sum->halves[bits & 1];
  return sum && sum->name == unknown->sum->name ? sum->factor : 0;
}

static Linear sum(Adder *adder, Linear a, Linear b) {
  return add(adder, a, &b, 1);
}

static Linear difference(Adder *adder, Linear a, Linear b) {
  return add(adder, a, &b, -1);
}

static Linear product(Adder *adder, Linear a, Linear b) {
  if (a.sum && b.sum)
    return (Linear){DYNAMIC};
  Linear zero = {.met_bound = a.met_bound || b.met_bound};
  return a.sum ? add(adder, zero, &a, b.constant) : add(adder, zero, &b, a.constant);
}

static Linear of_expression(Adder *adder, const Op *op, const AffineExpr *expr,
                            LinearOperand *operand, void *data) {
  if (expr->kind == AFFINE_CONSTANT)
    return (Linear){expr->value};
  if (expr->kind == AFFINE_DIM || expr->kind == AFFINE_SYMBOL) {
    uint32_t first = expr->kind == AFFINE_DIM ? 0 : op_property(op, "map")->dims;
    return operand(data, op_operand(op, first + (uint32_t)expr->value));
  }
  if (!adder->steps || (expr->kind != AFFINE_ADD && expr->kind != AFFINE_MUL))
    return (Linear){DYNAMIC, .met_bound = !adder->steps};
  adder->steps--;
  Linear lhs = of_expression(adder, op, expr->lhs, operand, data);
  Linear rhs = of_expression(adder, op, expr->rhs, operand, data);
  return (expr->kind == AFFINE_ADD ? sum : product)(adder, lhs, rhs);
}

Linear linear_of_op(SumTable *table, const Op *op, LinearOperand *operand, void *data) {
  static const struct {
    const char *name;
    Linear (*combine)(Adder *, Linear, Linear);
  } binary[] = {{"arith.addi", sum}, {"arith.subi", difference}, {"arith.muli", product},
                {"index.add", sum},  {"index.sub", difference},  {"index.mul", product}};
  Adder adder = {table, STEPS};
  if (op_is(op, "affine.apply"))
    return of_expression(&adder, op, op_property(op, "map")->exprs[0], operand, data);
  for (size_t i = 0; i < COUNT_OF(binary); i++)
    if (op_is(op, binary[i].name)) {
      Linear lhs = operand(data, op_operand(op, 0));
      return binary[i].combine(&adder, lhs, operand(data, op_operand(op, 1)));
    }
  return (Linear){DYNAMIC};
}
