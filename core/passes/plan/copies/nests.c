#include "core/passes/plan/copies/nests.h"

#include "core/ir/effects.h"
#include "core/ir/walk.h"
#include "core/passes/plan/copies/accesses.h"
#include "core/syntax/dense.h"

// Larger bounds are not understood, which keeps sums from overflowing.
#define UNBOUNDED (INT64_C(1) << 48)

// A bound or a subscript: `base` plus `offset`. A constant has no base.
typedef struct Term {
  const Value *base;
  int64_t offset;
} Term;

static const Term unknown_term = {NULL, -1};

// An induction variable. It starts at `start`, or at 0 if that is NULL, and stays below both
// `start + width` and `limit`.
typedef struct Counter {
  const Value *value, *start;
  int64_t width, limit, step;
  bool is_used;
} Counter;

typedef VEC(Counter) CounterVec;

static Term term_of_value(const Value *value) {
  int64_t constant = 0;
  return value_constant_int(value, &constant) ? (Term){NULL, constant} : (Term){value, 0};
}

// One result of a map whose inputs start at the operand `first`.
static Term term_of_map(const Op *op, const Attr *map, uint32_t first, uint32_t result) {
  const AffineExpr *expr = map->exprs[result];
  if (expr->kind == AFFINE_CONSTANT)
    return (Term){NULL, expr->value};
  int64_t offset = 0;
  if (expr->kind == AFFINE_ADD && expr->rhs->kind == AFFINE_CONSTANT) {
    offset = expr->rhs->value;
    expr = expr->lhs;
  }
  if (expr->kind != AFFINE_DIM && expr->kind != AFFINE_SYMBOL)
    return unknown_term;
  uint32_t input = (uint32_t)expr->value + (expr->kind == AFFINE_SYMBOL ? map->dims : 0);
  const Value *value = op_operand(op, first + input);
  return offset ? (Term){value, offset} : term_of_value(value);
}

// Loops

static Counter counter_from(const Value *value, Term lower, int64_t step) {
  // One with no step is refused later.
  return (Counter){value, lower.base, UNBOUNDED, UNBOUNDED, lower.offset ? 0 : step};
}

static void keep_below(Counter *counter, Term upper) {
  int64_t *bound = upper.base ? &counter->width : &counter->limit;
  if (upper.base && upper.base != counter->start)
    counter->step = 0;
  else if (upper.offset < *bound)
    *bound = upper.offset;
}

static Counter scf_counter(const Op *loop, uint32_t index) {
  uint32_t count = op_body(loop, 0)->arguments.count;
  Term step = term_of_value(op_operand(loop, 2 * count + index));
  Counter counter = counter_from(block_argument(op_body(loop, 0), index),
                                 term_of_value(op_operand(loop, index)), step.offset);
  keep_below(&counter, term_of_value(op_operand(loop, count + index)));
  return counter;
}

static Counter affine_counter(const Op *loop, uint32_t index, const Attr *lower, const Attr *upper,
                              Span uppers, int64_t step) {
  Counter counter = counter_from(block_argument(op_body(loop, 0), index),
                                 term_of_map(loop, lower, 0, index), step);
  for (uint32_t i = uppers.first; i < uppers.first + uppers.count; i++)
    keep_below(&counter, term_of_map(loop, upper, lower->dims + lower->symbols, i));
  return counter;
}

static bool add_parallel_counters(Context *ctx, const Op *loop, CounterVec *counters) {
  uint32_t count = op_body(loop, 0)->arguments.count;
  const Attr *lower = op_property(loop, "lowerBoundsMap");
  if (!count || lower->count != count)
    return false;
  const Attr *const *groups = dense_elements(ctx, op_property(loop, "upperBoundsGroups"), count);
  Span uppers = {0};
  for (uint32_t i = 0; i < count; i++) {
    uppers = (Span){uppers.first + uppers.count, (uint32_t)groups[i]->value};
    VEC_PUSH(&ctx->scratch, counters,
             affine_counter(loop, i, lower, op_property(loop, "upperBoundsMap"), uppers,
                            op_property(loop, "steps")->items[i]->value));
  }
  return true;
}

static bool is_scf_loop(const Op *op) {
  return op_is(op, "scf.for") || op_is(op, "scf.parallel");
}

static bool is_plain_loop(const Op *op) {
  return op->region_count && !op->result_count &&
         (is_scf_loop(op) || op_is(op, "affine.for") || op_is(op, "affine.parallel"));
}

static bool add_counters(Context *ctx, const Op *loop, CounterVec *counters) {
  if (!is_plain_loop(loop) || counters->count + op_body(loop, 0)->arguments.count > SEARCH_LIMIT)
    return false;
  if (is_scf_loop(loop)) {
    for (uint32_t i = 0; i < op_body(loop, 0)->arguments.count; i++)
      VEC_PUSH(&ctx->scratch, counters, scf_counter(loop, i));
    return true;
  }
  if (op_is(loop, "affine.parallel"))
    return add_parallel_counters(ctx, loop, counters);
  const Attr *lower = op_property(loop, "lowerBoundMap");
  const Attr *upper = op_property(loop, "upperBoundMap");
  if (lower->count != 1)
    return false;
  VEC_PUSH(&ctx->scratch, counters,
           affine_counter(loop, 0, lower, upper, (Span){0, upper->count},
                          op_property(loop, "step")->value));
  return true;
}

// NULL if the value is no counter, or has been taken before.
static Counter *take_counter(CounterVec counters, const Value *value) {
  for (Counter *counter = counters.items; counter != VEC_END(&counters); counter++)
    if (counter->value == value && !counter->is_used) {
      counter->is_used = true;
      return counter;
    }
  return NULL;
}

// The counter is each multiple of its step below the result just once, as it and the loops over its
// tiles run. Not positive if that is not certain.
static int64_t extent_of(CounterVec counters, const Counter *counter) {
  if (!counter || counter->step <= 0 || counter->step >= UNBOUNDED)
    return 0;
  int64_t extent = counter->width;
  if (counter->start) {
    const Counter *tiles = take_counter(counters, counter->start);
    int64_t whole = extent_of(counters, tiles);
    if (whole <= 0)
      return 0;
    if (whole > tiles->step) {
      if (counter->width != tiles->step || tiles->step % counter->step)
        return 0;
      extent = (whole + tiles->step - 1) / tiles->step * tiles->step;
    }
  }
  extent = extent < counter->limit ? extent : counter->limit;
  return extent < UNBOUNDED ? extent : 0;
}

// Loads and stores

static bool is_load(const Op *op) {
  return op_is(op, "affine.load") || op_is(op, "memref.load");
}

static bool is_store(const Op *op) {
  return op_is(op, "affine.store") || op_is(op, "memref.store");
}

static const Value *buffer_of(const Op *access) {
  return op_operand(access, !access->result_count);
}

// NULL unless it is just a value.
static const Value *subscript_of(const Op *access, int32_t dim) {
  uint32_t first = access->result_count ? 1 : 2;
  const Attr *map = op_property(access, "map");
  Term term = map ? term_of_map(access, map, first, (uint32_t)dim)
                  : term_of_value(op_operand(access, first + (uint32_t)dim));
  return term.offset ? NULL : term.base;
}

// Along a dimension of size 1, any subscript can only be 0.
static bool writes_each_element_once(Context *ctx, const Op *loop, const Op *store) {
  Counter room[16];
  CounterVec counters = VEC_ON(room);
  for (const Op *inner = store; inner != loop; inner = op_parent(inner))
    if (!add_counters(ctx, op_parent(inner), &counters))
      return false;
  const Type *type = buffer_of(store)->type;
  for (int32_t dim = 0; dim < type->rank; dim++) {
    if (type->shape[dim] == 1)
      continue;
    const Counter *counter = take_counter(counters, subscript_of(store, dim));
    if (!counter || counter->step != 1 || type->shape[dim] <= 0 ||
        extent_of(counters, counter) != type->shape[dim])
      return false;
  }
  // Any other loop must run once.
  for (Counter *counter = counters.items; counter != VEC_END(&counters); counter++) {
    int64_t extent = counter->is_used ? 0 : extent_of(counters, counter);
    if (!counter->is_used && (extent <= 0 || extent > counter->step))
      return false;
  }
  return true;
}

static bool is_memory(const Type *type) {
  return type_is_buffer(type) || type_is_tensor_like(type);
}

static bool has_buffer_argument(const Op *op) {
  for (uint32_t region = 0; region < op->region_count; region++)
    FOR_EACH_BLOCK (block, op->regions[region])
      for (uint32_t i = 0; i < block->arguments.count; i++)
        if (type_is_buffer(block_argument(block, i)->type))
          return true;
  return false;
}

static bool belongs_in_nest(const Op *op) {
  if (is_load(op) || is_store(op))
    return !is_memory(buffer_of(op)->type->element);
  for (uint32_t i = 0; i < op->operand_count; i++)
    if (is_memory(op_operand_type(op, i)))
      return false;
  for (uint32_t i = 0; i < op->result_count; i++)
    if (is_memory(op->results[i].type))
      return false;
  return !op_own_effects(op) && !has_buffer_argument(op) &&
         (!op->region_count || (op->info->row->flow != FLOW_UNKNOWN && !op_has(op, OP_ISOLATED)));
}

Op *nest_store(Context *ctx, Op *loop) {
  if (!is_plain_loop(loop))
    return NULL;
  Op *store = NULL;
  WALK_OPS (op, ctx, loop) {
    if (!belongs_in_nest(op) || (store && is_store(op)))
      return NULL;
    store = is_store(op) ? op : store;
  }
  return store && writes_each_element_once(ctx, loop, store) ? store : NULL;
}

bool nest_load_is_aligned(const Op *load, const Op *store) {
  const Type *type = buffer_of(store)->type;
  if (!type_same_shape(buffer_of(load)->type, type))
    return false;
  for (int32_t dim = 0; dim < type->rank; dim++)
    if (type->shape[dim] != 1 && subscript_of(load, dim) != subscript_of(store, dim))
      return false;
  return true;
}

bool is_defined_in(const Value *value, const Op *op) {
  return op_ancestor_in(block_parent(value_block(value)), op->block) == op;
}

void push_inputs(Context *ctx, Op *op, ValueVec *inputs) {
  WALK_OPS (nested, ctx, op)
    for (uint32_t i = 0; i < nested->operand_count; i++)
      if (nested == op || !is_defined_in(op_operand(nested, i), op))
        VEC_PUSH(&ctx->scratch, inputs, op_operand(nested, i));
}
