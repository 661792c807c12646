// The interpreter's parallel loops. Iterations run one at a time, in a shuffled order, and races.c
// reports any that depend on each other.
#include "core/check/machine.h"

enum { SAMPLE = 256 };

// The order depends on nothing that ran before, so erasing one loop leaves the others as they were.
static int64_t *shuffled(Machine *m, int64_t count) {
  int64_t *order = ARENA_ARRAY(m->arena, int64_t, (size_t)count);
  uint64_t random = (uint64_t)count;
  for (int64_t i = 0; i < count; i++) {
    random = hash_mix(random, (uint64_t)i + 1);
    int64_t other = (int64_t)((random >> 32) % (uint64_t)(i + 1));
    order[i] = order[other];
    order[other] = i;
  }
  return order;
}

void run_iterations(Machine *m, const Op *op, const Iterations *iterations) {
  afford(m, iterations->count, 2);
  spend_on_elements(m, iterations->count / 4);
  int64_t *order = shuffled(m, iterations->count);
  Parallel loop = {m->parallel, epoch_begin(m), .results = iterations->results};
  m->parallel = &loop;
  uint64_t start = m->observed->work;
  for (int64_t i = 0; i < iterations->count; i++) {
    // The iterations so far are a fair sample, so a loop that is far too long gives up early.
    if (i && i % SAMPLE == 0)
      afford(m, iterations->count - i, (int64_t)(m->observed->work - start) / i / 2);
    uint32_t stack = m->frame->stack.count;
    loop.iteration = epoch_begin(m);
    iterations->enter(m, op, order[i], iterations->data);
    const Op *terminator = run_region(m, op->regions[0]);
    if (iterations->leave)
      iterations->leave(m, terminator, iterations->data);
    release_stack(m, stack);
  }
  m->parallel = loop.outer;
}

// The bounds of a loop nest, and what it has reduced so far.
typedef struct Nest {
  int32_t rank;
  int64_t from[MAX_RANK], to[MAX_RANK], steps[MAX_RANK], trips[MAX_RANK];
  Passed reduced;
} Nest;

static void enter_nest(Machine *m, const Op *op, int64_t iteration, void *data) {
  const Nest *nest = data;
  int64_t at[MAX_RANK] = {0};
  point_at(iteration, nest->rank, nest->trips, at);
  for (int32_t dim = 0; dim < nest->rank; dim++)
    define(m, block_argument(op_body(op, 0), (uint32_t)dim),
           known(nest->from[dim] + at[dim] * nest->steps[dim]));
}

static void run_nest(Machine *m, const Op *op, Nest *nest, Iterations iterations) {
  for (int32_t dim = 0; dim < nest->rank; dim++) {
    EXPECT(m, nest->steps[dim] > 0, "has a step that is not positive");
    int64_t length = size_add(nest->to[dim], size_multiply(nest->from[dim], -1));
    nest->trips[dim] = length > 0 ? (length - 1) / nest->steps[dim] + 1 : 0;
  }
  iterations.count = point_count(nest->rank, nest->trips);
  iterations.enter = enter_nest;
  iterations.data = nest;
  run_iterations(m, op, &iterations);
}

// The region of scf.forall.in_parallel has no terminator, so all its ops run.
static void insert_tiles(Machine *m, const Op *terminator, void *data) {
  (void)data;
  FOR_EACH_OP (op, op_body(terminator, 0))
    run_op(m, op);
}

// Each iteration sees the shared tensors as they were before the loop.
static void run_forall(Machine *m, const Op *op) {
  const Block *body = op_body(op, 0);
  Nest nest = {.rank = (int32_t)(body->arguments.count - op->result_count)};
  mixed_operands(m, op, "dynamicLowerBound", "staticLowerBound", nest.from);
  mixed_operands(m, op, "dynamicUpperBound", "staticUpperBound", nest.to);
  mixed_operands(m, op, "dynamicStep", "staticStep", nest.steps);
  Passed shared = {0};
  take(m, &shared, op, op_operand_group(op, "outputs"));
  const View **results = ARENA_ARRAY(m->arena, const View *, shared.count);
  for (uint32_t i = 0; i < shared.count; i++) {
    results[i] = view_clone(m, HOME_VALUE, op->results[i].type, shared.items[i].view);
    define(m, &op->results[i], (Datum){.view = results[i]});
  }
  pass_to_block(m, &shared, body);
  run_nest(m, op, &nest, (Iterations){.leave = insert_tiles, .results = results});
}

static void reduce(Machine *m, const Op *terminator, void *data) {
  Passed *reduced = &((Nest *)data)->reduced;
  bool was_reducing = m->is_reducing;
  m->is_reducing = true;
  for (uint32_t i = 0; i < terminator->operand_count; i++) {
    m->op = terminator;
    define(m, block_argument(op_body(terminator, i), 0), reduced->items[i]);
    define(m, block_argument(op_body(terminator, i), 1), datum_operand(m, terminator, i));
    reduced->items[i] = datum_operand(m, run_region(m, terminator->regions[i]), 0);
  }
  m->is_reducing = was_reducing;
}

static void run_parallel(Machine *m, const Op *op) {
  Nest nest = {.rank = (int32_t)op_body(op, 0)->arguments.count};
  int_operands(m, op, op_operand_group(op, "lowerBound"), nest.from);
  int_operands(m, op, op_operand_group(op, "upperBound"), nest.to);
  int_operands(m, op, op_operand_group(op, "step"), nest.steps);
  take(m, &nest.reduced, op, op_operand_group(op, "initVals"));
  run_nest(m, op, &nest, (Iterations){.leave = reduce});
  pass_to_results(m, &nest.reduced, op);
}

static void run_affine_parallel(Machine *m, const Op *op) {
  const Attr *lower = op_property(op, "lowerBoundsMap"), *upper = op_property(op, "upperBoundsMap");
  Nest nest = {.rank = (int32_t)op_body(op, 0)->arguments.count};
  SUPPORT(m,
          !op->result_count && nest.rank <= MAX_RANK && lower->count == (uint32_t)nest.rank &&
              upper->count == lower->count,
          "is interpreted only with no reductions, and one bound on each side");
  uint32_t split = lower->dims + lower->symbols;
  for (uint32_t dim = 0; dim < lower->count; dim++) {
    nest.from[dim] = apply_map(m, op, lower, dim, (Span){0, split});
    nest.to[dim] = apply_map(m, op, upper, dim, (Span){split, op->operand_count - split});
    nest.steps[dim] = op_property(op, "steps")->items[dim]->value;
  }
  run_nest(m, op, &nest, (Iterations){0});
}

const Semantics parallel_semantics[] = {
    {"affine.parallel", run_affine_parallel},
    {"scf.forall", run_forall},
    {"scf.parallel", run_parallel},
    {NULL},
};
