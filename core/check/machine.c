// The interpreter's loop: values, regions and calls.
#include "core/check/machine.h"

#include "core/ir/walk.h"

enum { MAX_STEPS = 200000, MAX_COMPUTED_OPERANDS = 3 };

// Values

Number wrapped(const Type *scalar, Number number) {
  if ((scalar->kind == TYPE_INTEGER || scalar->kind == TYPE_FLOAT) && scalar->width < 64) {
    uint32_t spare = 64 - scalar->width;
    uint64_t bits = scalar->width ? (uint64_t)number.value << spare : 0;
    number.value = scalar->width <= 1 ? bits != 0 : (int64_t)bits >> spare;
  }
  return number;
}

void define(Machine *m, const Value *value, Datum datum) {
  if (datum.view && type_is_shaped(value->type))
    view_check_type(m, datum.view, value->type);
  else
    datum = (Datum){wrapped(value->type, datum.number)};
  *datum_of(m, value) = datum;
}

void give(Machine *m, const Op *op, const View *view) {
  if (op->result_count)
    define(m, op->results, (Datum){.view = view});
}

const View *view_of(Machine *m, const Value *value) {
  const View *view = datum_of(m, value)->view;
  EXPECT(m, view, "uses an undefined buffer");
  return view;
}

const View *view_operand(Machine *m, const Op *op, uint32_t operand) {
  return view_of(m, op_operand(op, operand));
}

int64_t int_operand(Machine *m, const Op *op, uint32_t operand) {
  Number number = datum_operand(m, op, operand).number;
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

uint32_t access_indices(Machine *m, const Op *op, uint32_t first, const Attr *map, int64_t *at) {
  int32_t rank = view_operand(m, op, first - 1)->rank;
  Span operands = {first, map ? map->dims + map->symbols : (uint32_t)rank};
  if (!map)
    int_operands(m, op, operands, at);
  for (int32_t dim = 0; map && dim < rank; dim++)
    at[dim] = apply_map(m, op, map, (uint32_t)dim, operands);
  return first + operands.count;
}

Datum handle_new(Machine *m, void *object) {
  VEC_PUSH(m->arena, &m->handles, object);
  return known(m->handles.count - 1);
}

void *handle_operand(Machine *m, const Op *op, uint32_t operand) {
  int64_t position = int_operand(m, op, operand);
  EXPECT(m, position >= 0 && position < m->handles.count, "is given what no op has made");
  return m->handles.items[position];
}

// Passing values

void take(Machine *m, Passed *passed, const Op *op, Span span) {
  EXPECT(m, span.count <= MAX_PASSED, "passes too many values to interpret");
  passed->count = span.count;
  for (uint32_t i = 0; i < span.count; i++)
    passed->items[i] = datum_operand(m, op, span.first + i);
}

void take_from(Machine *m, Passed *passed, const Op *op, uint32_t first) {
  take(m, passed, op, (Span){first, op->operand_count - first});
}

void pass_to_block(Machine *m, const Passed *passed, const Block *block) {
  EXPECT(m, passed->count <= block->arguments.count, "passes too many values to a block");
  for (uint32_t i = 0; i < passed->count; i++)
    define(m, block_argument(block, block->arguments.count - passed->count + i), passed->items[i]);
}

void pass_to_results(Machine *m, const Passed *passed, const Op *op) {
  m->op = op;
  EXPECT(m, passed->count == op->result_count, "is given another number of values than it has");
  for (uint32_t i = 0; i < passed->count; i++)
    define(m, &op->results[i], passed->items[i]);
}

// Ops

static const Semantics *semantics_of(Machine *m, const Op *op) {
  static const Semantics *const tables[] = {scalar_semantics,   shaped_semantics, tensor_semantics,
                                            buffer_semantics,   vector_semantics, control_semantics,
                                            parallel_semantics, task_semantics};
  void **slot = ptr_map_slot(m->arena, &m->semantics, op->info);
  const char *name = op_has(op, OP_STRUCTURED) ? "linalg.generic" : op->info->name.data;
  for (size_t i = 0; i < COUNT_OF(tables) && !*slot; i++)
    for (const Semantics *row = tables[i]; row->name && !*slot; row++)
      *slot = strcmp(row->name, name) == 0 ? (void *)row : NULL;
  EXPECT(m, *slot, "has no row in the interpreter");
  return *slot;
}

// `at` is NULL for an op on scalars.
static Number compute_element(Machine *m, const Op *op, const Semantics *row, const int64_t *at) {
  Number operands[MAX_COMPUTED_OPERANDS] = {0};
  for (uint32_t i = 0; i < op->operand_count && i < MAX_COMPUTED_OPERANDS; i++) {
    Datum datum = datum_operand(m, op, i);
    if (at && datum.view)
      datum = view_load(m, datum.view, at);
    operands[i] = wrapped(type_element_or_self(op_operand_type(op, i)), datum.number);
  }
  return wrapped(type_element_or_self(op->results->type), row->compute(m, op, operands));
}

static void run_elementwise(Machine *m, const Op *op, const Semantics *row) {
  if (!type_is_shaped(op->results->type)) {
    *datum_of(m, op->results) = (Datum){compute_element(m, op, row, NULL)};
    return;
  }
  EXPECT(m, !type_is_memref(op->results->type), "has no meaning on buffers");
  const View *first = view_operand(m, op, 0);
  const View *view = view_new(m, HOME_VALUE, op->results->type, first->rank, first->sizes);
  FOR_EACH_POINT (at, view->rank, view->sizes)
    view_store(m, view, at, (Datum){compute_element(m, op, row, at)});
  give(m, op, view);
}

// A row with both functions is elementwise unless a scalar chooses between whole values.
void run_op(Machine *m, const Op *op) {
  m->op = op;
  const Semantics *row = semantics_of(m, op);
  uint32_t stack = m->frame->stack.count;
  if (row->compute && (!row->run || type_is_shaped(op_operand_type(op, 0))))
    run_elementwise(m, op, row);
  else
    row->run(m, op);
  if (op_has(op, OP_ALLOCA_SCOPE))
    release_stack(m, stack);
}

// Regions

static void count_step(Machine *m, const Op *op) {
  m->op = op;
  guard_poll(&m->ctx->guard);
  EXPECT(m, ++m->frame->steps < MAX_STEPS, "is still running after %d steps of one call",
         MAX_STEPS);
}

static uint32_t chosen_successor(Machine *m, const Op *branch) {
  if (branch->successor_count == 1)
    return 0;
  int64_t flag = int_operand(m, branch, 0);
  const Attr *values = op_property(branch, "case_values");
  if (!values)
    return !flag;
  const Attr *const *cases =
      m->rules->host->dense_elements(m->ctx, values, branch->successor_count);
  for (uint32_t i = 1; i < branch->successor_count; i++)
    if (cases[i - 1]->value == flag)
      return i;
  return 0;
}

static const Op *follow_branch(Machine *m, const Op *branch) {
  EXPECT(m, branch->info->row->successor_operands, "has no row in the interpreter");
  uint32_t chosen = chosen_successor(m, branch);
  Passed passed;
  take(m, &passed, branch, branch->info->row->successor_operands(branch, chosen));
  pass_to_block(m, &passed, branch->successors[chosen]);
  return branch->successors[chosen]->first;
}

// The last op of a block ends it, even if it has no row to say so.
const Op *run_region(Machine *m, const Region *region) {
  EXPECT(m, region->first && region->first->first, "has an empty region");
  const Op *op = region->first->first;
  for (count_step(m, op); op->next || op->successor_count; count_step(m, op)) {
    if (op->successor_count) {
      op = follow_branch(m, op);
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

// Calls

static bool is_read_only(Machine *m, const Op *function, uint32_t argument) {
  const Attr *all = op_property(function, "arg_attrs");
  if (m->rules->argument_attrs) {
    void **first = ptr_map_slot(&m->ctx->arena, m->rules->argument_attrs, symbol_name(function));
    all = *first = *first ? *first : (void *)all;
  }
  const Attr *writable = all && argument < all->count
                             ? dict_get(all->items[argument], "bufferization.writable")
                             : NULL;
  return writable && !writable->value;
}

static Frame *frame_new(Machine *m, Op *function) {
  IrCounts *counts = ptr_map_get(&m->frame_sizes, function);
  if (!counts) {
    counts = *ptr_map_slot(m->arena, &m->frame_sizes, function) = ARENA_NEW(m->arena, IrCounts);
    *counts = ir_number(m->ctx, function);
  }
  Frame *frame = ARENA_NEW(m->arena, Frame);
  *frame = (Frame){ARENA_ARRAY(m->arena, Datum, counts->values), counts->values, .running = true};
  return frame;
}

void call_function(Machine *m, Op *function, Passed *values) {
  const Host *host = m->rules->host;
  if (!op_body(function, 0)) {
    EXPECT(m, host->call_external && host->call_external(m, function, values),
           "calls a function that has no body");
    return;
  }
  EXPECT(m, ++m->depth < MAX_DEPTH, "nests calls too deeply");
  Frame *caller = m->frame, *frame = m->frame = frame_new(m, function);
  for (uint32_t i = 0; i < values->count; i++) {
    const View *view = values->items[i].view;
    if (view && is_read_only(m, function, i) && !(view->lent_to && view->lent_to->running)) {
      View *lent = view_alias(m, view);
      lent->lent_to = frame;
      values->items[i].view = lent;
    }
  }
  pass_to_block(m, values, op_body(function, 0));
  take_from(m, values, run_region(m, function->regions[0]), 0);
  release_stack(m, 0);
  frame->running = false;
  m->frame = caller;
  m->depth--;
}

// plan-buffers may have given @main its arenas as arguments.
static Passed provide_workspaces(Machine *m, const Op *entry) {
  Passed passed = {.count = function_type(entry)->inputs.count};
  EXPECT(m, passed.count <= MAX_PASSED, "has a function @main with too many arguments");
  const Attr *attrs = op_property(entry, "arg_attrs");
  for (uint32_t i = 0; i < passed.count; i++) {
    const Type *type = function_type(entry)->inputs.items[i];
    EXPECT(m, attrs && dict_get(attrs->items[i], "bufd.workspace") && type_is_memref(type),
           "needs a function @main that has no arguments");
    passed.items[i].view = view_new(m, HOME_GLOBAL, type, type->rank, type->shape);
  }
  return passed;
}

Observed interpret(Context *ctx, Op *root, const Rules *rules) {
  ArenaMark mark = arena_mark(&ctx->scratch);
  Machine m = {ctx, &ctx->scratch, root, rules, .symbols = {ctx, &ctx->scratch}, .op = root};
  // As with malloc, a dangling pointer may come to equal a live one. Where an address is turned
  // back into a buffer, that would hide a use after free.
  m.reuses_addresses = !op_may_occur(ctx, "llvm.inttoptr");
  Op *entry = symbol_find(&m.symbols, root, str("main"));
  EXPECT(&m, entry && op_has(entry, OP_FUNCTION), "needs a function @main");
  Passed workspaces = provide_workspaces(&m, entry);
  tasks_begin(&m);
  call_function(&m, entry, &workspaces);
  tasks_end(&m);
  count_leaks(&m);
  arena_rewind(&ctx->scratch, mark);
  return m.observed;
}
