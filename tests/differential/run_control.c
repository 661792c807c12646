// The interpreter's loop, and the ops that pass control.
#include "core/ir/walk.h"
#include "core/syntax/dense.h"
#include "tests/differential/machine.h"
#include "tests/differential/random.h"

enum { MAX_STEPS = 100000, MAX_CALL_DEPTH = 64, MAX_PASSED = 64 };

Datum *datum_of(Machine *m, const Value *value) {
  return &m->frame->values[value->id];
}

void define(Machine *m, const Value *value, Datum datum) {
  const Type *type = value->type;
  if (datum.view) {
    view_check_type(m, datum.view, type);
  } else if (type->kind == TYPE_INTEGER && type->width < 64) {
    uint64_t bits = (uint64_t)datum.number.value << (64 - type->width);
    datum.number.value = type->width == 1 ? bits != 0 : (int64_t)bits >> (64 - type->width);
  }
  *datum_of(m, value) = datum;
}

void give(Machine *m, const Op *op, const View *view) {
  if (op->result_count)
    define(m, op->results, (Datum){.view = view});
}

const View *view_operand(Machine *m, const Op *op, uint32_t operand) {
  return datum_of(m, op_operand(op, operand))->view;
}

int64_t int_operand(Machine *m, const Op *op, uint32_t operand) {
  Number number = datum_of(m, op_operand(op, operand))->number;
  REQUIRE(m->ctx, op, number.defined, "depends on an undefined value");
  return number.value;
}

void int_operands(Machine *m, const Op *op, Span span, int64_t *values) {
  EXPECT(m, span.count <= MAX_RANK, "has too many indices to interpret");
  for (uint32_t i = 0; i < span.count; i++)
    values[i] = int_operand(m, op, span.first + i);
}

void mixed_operands(Machine *m, const Op *op, const char *group, const char *property,
                    int64_t *values) {
  const Attr *list = op_property(op, property);
  EXPECT(m, list->count <= MAX_RANK, "has too many dimensions to interpret");
  uint32_t next = op_operand_group(op, group).first;
  for (uint32_t i = 0; i < list->count; i++)
    values[i] = list->ints[i] == DYNAMIC ? int_operand(m, op, next++) : list->ints[i];
}

int64_t apply_map(Machine *m, const Op *op, const Attr *map, uint32_t result, Span operands) {
  int64_t inputs[MAX_RANK] = {0}, value = 0;
  int_operands(m, op, operands, inputs);
  EXPECT(m, affine_evaluate(map->exprs[result], inputs, inputs + map->dims, &value),
         "has a map that cannot be evaluated");
  return value;
}

// Passing values

// Values on their way. They are all read before any is defined, since a loop may swap them.
typedef struct Passed {
  Datum items[MAX_PASSED];
  uint32_t count;
} Passed;

static void take(Machine *m, Passed *passed, const Op *op, Span span) {
  EXPECT(m, span.count <= MAX_PASSED, "passes too many values to interpret");
  passed->count = span.count;
  for (uint32_t i = 0; i < span.count; i++)
    passed->items[i] = *datum_of(m, op_operand(op, span.first + i));
}

static void take_from(Machine *m, Passed *passed, const Op *op, uint32_t first) {
  take(m, passed, op, (Span){first, op->operand_count - first});
}

// To the last arguments of the block.
static void pass_to_block(Machine *m, const Passed *passed, const Block *block) {
  for (uint32_t i = 0; i < passed->count; i++)
    define(m, block_argument(block, block->arguments.count - passed->count + i), passed->items[i]);
}

static void pass_to_results(Machine *m, const Passed *passed, const Op *op) {
  m->op = op;
  for (uint32_t i = 0; i < passed->count; i++)
    define(m, &op->results[i], passed->items[i]);
}

// Regions

static void run_op(Machine *m, const Op *op) {
  const Semantics *semantics = ptr_map_get(&m->semantics, op->info);
  if (!semantics) {
    const Semantics *const tables[] = {scalar_semantics, shaped_semantics, control_semantics};
    const char *name = op_has(op, OP_STRUCTURED) ? "linalg.generic" : op->info->name.data;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
      for (const Semantics *row = tables[i]; row->name && !semantics; row++)
        semantics = strcmp(row->name, name) == 0 ? row : NULL;
    EXPECT(m, semantics, "has no row in the interpreter");
    *ptr_map_slot(m->arena, &m->semantics, op->info) = (void *)semantics;
  }
  if (semantics->run) {
    semantics->run(m, op);
    return;
  }
  EXPECT(m, !type_is_shaped(op->results->type), "is interpreted only on scalars");
  Number a = datum_of(m, op_operand(op, 0))->number, b = datum_of(m, op_operand(op, 1))->number;
  EXPECT(m, b.value > 0 || !op_has(op, OP_MAY_TRAP), "is interpreted only for a positive divisor");
  define(m, op->results, (Datum){{semantics->compute(a.value, b.value), a.defined && b.defined}});
}

static uint32_t chosen_successor(Machine *m, const Op *branch) {
  if (branch->successor_count == 1)
    return 0;
  int64_t flag = int_operand(m, branch, 0);
  const Attr *values = op_property(branch, "case_values");
  if (!values)
    return !flag;
  const Attr *const *cases = dense_elements(m->ctx, values, branch->successor_count);
  for (uint32_t i = 1; i < branch->successor_count; i++)
    if (cases[i - 1]->value == flag)
      return i;
  return 0;
}

const Op *run_region(Machine *m, const Region *region) {
  const Op *op = region->first->first;
  while (op) {
    m->op = op;
    EXPECT(m, ++m->frame->steps < MAX_STEPS, "is still running after %d steps of one call",
           MAX_STEPS);
    if (op->successor_count) {
      uint32_t chosen = chosen_successor(m, op);
      Passed passed;
      take(m, &passed, op, op->info->row->successor_operands(op, chosen));
      pass_to_block(m, &passed, op->successors[chosen]);
      op = op->successors[chosen]->first;
    } else if (op_has(op, OP_TERMINATOR)) {
      break;
    } else {
      run_op(m, op);
      op = op->next;
    }
  }
  m->op = region->op;
  return op;
}

void run_once(Machine *m, const Op *op, uint32_t region) {
  if (!op_body(op, region))
    return;
  Passed passed;
  take_from(m, &passed, run_region(m, op->regions[region]), 0);
  pass_to_results(m, &passed, op);
}

static void run_execute_region(Machine *m, const Op *op) {
  run_once(m, op, 0);
}

static void run_if(Machine *m, const Op *op) {
  run_once(m, op, !int_operand(m, op, 0));
}

static void run_affine_if(Machine *m, const Op *op) {
  const Attr *set = op_property(op, "condition");
  bool holds = true;
  for (uint32_t i = 0; i < set->count; i++) {
    int64_t value = apply_map(m, op, set, i, (Span){0, op->operand_count});
    holds &= set->ints[i] ? value == 0 : value >= 0;
  }
  run_once(m, op, !holds);
}

static void run_index_switch(Machine *m, const Op *op) {
  const Attr *cases = op_property(op, "cases");
  uint32_t region = cases->count;
  while (region && cases->ints[region - 1] != int_operand(m, op, 0))
    region--;
  run_once(m, op, region);
}

// Loops

static void run_counted(Machine *m, const Op *op, int64_t from, int64_t to, int64_t step) {
  Passed passed;
  take(m, &passed, op, op_marked_operands(op, MARK_INIT));
  for (int64_t i = from; i < to; i += step) {
    define(m, block_argument(op_body(op, 0), 0), known(i));
    pass_to_block(m, &passed, op_body(op, 0));
    take_from(m, &passed, run_region(m, op->regions[0]), 0);
  }
  pass_to_results(m, &passed, op);
}

static void run_for(Machine *m, const Op *op) {
  run_counted(m, op, int_operand(m, op, 0), int_operand(m, op, 1), int_operand(m, op, 2));
}

static int64_t affine_bound(Machine *m, const Op *op, const char *property, const char *group) {
  const Attr *map = op_property(op, property);
  EXPECT(m, map->count == 1, "is interpreted only with one bound on each side");
  return apply_map(m, op, map, 0, op_operand_group(op, group));
}

static void run_affine_for(Machine *m, const Op *op) {
  run_counted(m, op, affine_bound(m, op, "lowerBoundMap", "lowerBoundOperands"),
              affine_bound(m, op, "upperBoundMap", "upperBoundOperands"),
              op_property(op, "step")->value);
}

static void run_while(Machine *m, const Op *op) {
  Passed passed;
  take_from(m, &passed, op, 0);
  for (;;) {
    pass_to_block(m, &passed, op_body(op, 0));
    const Op *condition = run_region(m, op->regions[0]);
    take_from(m, &passed, condition, 1);
    if (!int_operand(m, condition, 0))
      break;
    pass_to_block(m, &passed, op_body(op, 1));
    take_from(m, &passed, run_region(m, op->regions[1]), 0);
  }
  pass_to_results(m, &passed, op);
}

static int64_t *shuffled(Machine *m, int64_t count) {
  int64_t *order = ARENA_ARRAY(m->arena, int64_t, (size_t)count);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t other = random_below(&m->random, i + 1);
    order[i] = order[other];
    order[other] = i;
  }
  return order;
}

// Each iteration sees the shared tensors as they were before the loop.
static void run_forall(Machine *m, const Op *op) {
  int64_t from[MAX_RANK] = {0}, trips[MAX_RANK] = {0}, steps[MAX_RANK] = {0}, at[MAX_RANK] = {0};
  mixed_operands(m, op, "dynamicLowerBound", "staticLowerBound", from);
  mixed_operands(m, op, "dynamicUpperBound", "staticUpperBound", trips);
  mixed_operands(m, op, "dynamicStep", "staticStep", steps);
  const Block *body = op_body(op, 0);
  int32_t rank = (int32_t)(body->arguments.count - op->result_count);
  for (int32_t dim = 0; dim < rank; dim++) {
    EXPECT(m, steps[dim] > 0, "has a step that is not positive");
    trips[dim] = trips[dim] > from[dim] ? (trips[dim] - from[dim] - 1) / steps[dim] + 1 : 0;
  }
  Passed shared;
  take(m, &shared, op, op_marked_operands(op, MARK_INIT));
  Parallel loop = {m->parallel, .results = ARENA_ARRAY(m->arena, const View *, shared.count)};
  for (uint32_t i = 0; i < shared.count; i++) {
    loop.results[i] = view_clone(m, HOME_VALUE, op->results[i].type, shared.items[i].view);
    define(m, &op->results[i], (Datum){.view = loop.results[i]});
  }
  pass_to_block(m, &shared, body);
  int64_t count = point_count(rank, trips), *order = shuffled(m, count);
  loop.started = ++m->clock;
  m->parallel = &loop;
  for (int64_t i = 0; i < count; i++) {
    loop.iteration = ++m->clock;
    point_at(order[i], rank, trips, at);
    for (int32_t dim = 0; dim < rank; dim++)
      define(m, block_argument(body, (uint32_t)dim), known(from[dim] + at[dim] * steps[dim]));
    run_region(m, run_region(m, op->regions[0])->regions[0]);
  }
  m->parallel = loop.outer;
}

// Calls

static bool is_read_only(Machine *m, const Op *function, uint32_t argument) {
  void **slot = ptr_map_slot(&m->ctx->arena, &m->rules->argument_attrs, symbol_name(function));
  if (!*slot)
    *slot = (void *)op_property(function, "arg_attrs");
  const Attr *all = *slot;
  const Attr *writable = all && argument < all->count
                             ? dict_get(all->items[argument], "bufferization.writable")
                             : NULL;
  return writable && !writable->value;
}

static void call(Machine *m, Op *function, Passed *passed) {
  EXPECT(m, function && op_body(function, 0), "calls a function that has no body");
  EXPECT(m, ++m->depth < MAX_CALL_DEPTH, "nests calls too deeply");
  IrCounts *counts = ptr_map_get(&m->frame_sizes, function);
  if (!counts) {
    counts = *ptr_map_slot(m->arena, &m->frame_sizes, function) = ARENA_NEW(m->arena, IrCounts);
    *counts = ir_number(m->ctx, function);
  }
  Frame *caller = m->frame, *frame = m->frame = ARENA_NEW(m->arena, Frame);
  *frame = (Frame){ARENA_ARRAY(m->arena, Datum, counts->values), .running = true};
  for (uint32_t i = 0; i < passed->count; i++) {
    const View *view = passed->items[i].view;
    if (view && is_read_only(m, function, i) && !(view->lent_to && view->lent_to->running)) {
      View *lent = view_alias(m, view);
      lent->lent_to = frame;
      passed->items[i].view = lent;
    }
  }
  pass_to_block(m, passed, op_body(function, 0));
  take_from(m, passed, run_region(m, function->regions[0]), 0);
  for (uint32_t i = 0; i < frame->stack.count; i++)
    frame->stack.items[i]->freed = true;
  frame->running = false;
  m->frame = caller;
  m->depth--;
}

static void run_call(Machine *m, const Op *op) {
  Passed passed;
  take_from(m, &passed, op, 0);
  call(m, symbol_resolve(&m->symbols, op, op_property(op, "callee")), &passed);
  pass_to_results(m, &passed, op);
}

const Semantics control_semantics[] = {
    {"affine.for", run_affine_for},
    {"affine.if", run_affine_if},
    {"func.call", run_call},
    {"scf.execute_region", run_execute_region},
    {"scf.for", run_for},
    {"scf.forall", run_forall},
    {"scf.if", run_if},
    {"scf.index_switch", run_index_switch},
    {"scf.while", run_while},
    {NULL},
};

Observed interpret(Context *ctx, Op *root, Rules *rules) {
  ArenaMark mark = arena_mark(&ctx->scratch);
  Machine m = {ctx, &ctx->scratch, {ctx, &ctx->scratch}, .rules = rules, .op = root};
  Op *entry = symbol_find(&m.symbols, root, str("main"));
  EXPECT(&m, entry && op_has(entry, OP_FUNCTION) && !function_type(entry)->inputs.count,
         "needs a function @main that has no arguments");
  call(&m, entry, &(Passed){0});
  arena_rewind(&ctx->scratch, mark);
  return m.observed;
}
