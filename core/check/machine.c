// The interpreter's loop: values, regions and calls.
#include "core/check/machine.h"

#include "core/ir/walk.h"

// Faults and work

Diagnostic *fault_new(Machine *m, DiagnosticCode code, const Op *op, const char *format, ...) {
  FORMAT_ARGUMENTS(text, m->arena, format);
  if (m->wrong_guess)
    return report_new(m->ctx, SEVERITY_ERROR, DIAG_UNDECIDED, m->wrong_guess->loc,
                      "'%s' op computes a condition or an index in another way than the original",
                      m->wrong_guess->info->name.data);
  return report_new(m->ctx, SEVERITY_ERROR, code, op->loc, "'%s' op %s", op->info->name.data,
                    text.data);
}

void fail_with_note(Machine *m, const char *message, const Op *other, const char *note) {
  Diagnostic *error = fault_new(m, DIAG_CHECK, m->op, "%s", message);
  if (other)
    report_note(m->ctx, error, other->loc, "%s", note);
  report_fail(m->ctx, error);
}

void run_out_of_work(Machine *m) {
  m->observed->is_out_of_work = true;
  report_fail(m->ctx, fault_new(m, DIAG_UNDECIDED, m->op, "takes more work than a run may do"));
}

static uint64_t work_of(int64_t points, int64_t work_each) {
  int64_t work = size_multiply(points, work_each);
  return (uint64_t)(work < 0 || work > MAX_EXTENT ? MAX_EXTENT : work);
}

void afford(Machine *m, int64_t points, int64_t work_each) {
  if (m->observed->work + work_of(points, work_each) > m->rules->most_work)
    run_out_of_work(m);
}

void spend_on_elements(Machine *m, int64_t count) {
  if (m->ctx->guard.bytes + work_of(count, sizeof(Datum)) > m->most_bytes)
    run_out_of_work(m);
  spend(m, (uint64_t)count);
}

void spare(Machine *m, int64_t points, int64_t work_each) {
  m->observed->spared += work_of(points, work_each);
}

// Values

// Memory that was never written, or was written as another type, holds no vector.
Datum as_type(Machine *m, const Type *type, Datum datum) {
  if (datum.view || type->kind != TYPE_VECTOR)
    return datum;
  View *vector = view_new(m, HOME_VALUE, type, type->rank, type->shape);
  view_fill(m, vector, (Datum){datum.number.defined ? doubted(datum.number) : datum.number});
  return (Datum){.view = vector};
}

void define(Machine *m, const Value *value, Datum datum) {
  datum = as_type(m, value->type, datum);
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
  SUPPORT(m, type_is_shaped(value->type), "has an operand whose type cannot be interpreted");
  EXPECT(m, view, "uses an undefined buffer");
  return view;
}

const View *view_operand(Machine *m, const Op *op, uint32_t operand) {
  return view_of(m, op_operand(op, operand));
}

int64_t int_of(Machine *m, Number number) {
  EXPECT(m, !is_undefined(number), "depends on an undefined value");
  SUPPORT(m, number.defined, "depends on a value that may be undefined");
  SUPPORT(m, !number.varies, "depends on a value that a summary does not compute");
  if (number.term)
    check_guess(m, number);
  return number.value;
}

int64_t int_operand(Machine *m, const Op *op, uint32_t operand) {
  return int_of(m, datum_operand(m, op, operand).number);
}

void int_operands(Machine *m, const Op *op, Span span, int64_t *values) {
  SUPPORT(m, span.count <= MAX_RANK, "has too many indices to interpret");
  for (uint32_t i = 0; i < span.count; i++)
    values[i] = int_operand(m, op, span.first + i);
}

void mixed_operands(Machine *m, const Op *op, const char *group, const char *property,
                    int64_t *values) {
  const Attr *list = op_property(op, property);
  SUPPORT(m, list->count <= MAX_RANK, "has too many dimensions to interpret");
  uint32_t next = op_operand_group(op, group).first;
  for (uint32_t i = 0; i < list->count; i++)
    values[i] = list->ints[i] == DYNAMIC ? int_operand(m, op, next++) : list->ints[i];
}

static Number expr_number(Machine *m, const Op *op, const Attr *map, const AffineExpr *expr,
                          Span operands) {
  if (expr->kind == AFFINE_CONSTANT)
    return known(expr->value).number;
  if (expr->kind == AFFINE_DIM || expr->kind == AFFINE_SYMBOL) {
    uint32_t position = (uint32_t)expr->value + (expr->kind == AFFINE_SYMBOL ? map->dims : 0);
    return datum_operand(m, op, operands.first + position).number;
  }
  spend(m, 1);
  Number in[] = {expr_number(m, op, map, expr->lhs, operands),
                 expr_number(m, op, map, expr->rhs, operands)};
  Number number = derive(m, mix(7, expr->kind), in, 2, false);
  AffineExpr lhs = {AFFINE_CONSTANT, .value = in[0].value},
             rhs = {AFFINE_CONSTANT, .value = in[1].value};
  bool has_value = affine_evaluate(&(AffineExpr){expr->kind, .lhs = &lhs, .rhs = &rhs}, NULL, NULL,
                                   &number.value);
  EXPECT(m, has_value || number.term || !number.defined, "has a map that cannot be evaluated");
  return number;
}

Number map_number(Machine *m, const Op *op, const Attr *map, uint32_t result, Span operands) {
  return expr_number(m, op, map, map->exprs[result], operands);
}

Number map_bound(Machine *m, const Op *op, const Attr *map, Span operands, bool is_least) {
  SUPPORT(m, map->count, "has a map with no results");
  Number bound = map_number(m, op, map, 0, operands);
  for (uint32_t i = 1; i < map->count; i++) {
    Number in[] = {bound, map_number(m, op, map, i, operands)};
    bound = derive(m, mix(8, is_least), in, 2, false);
    bound.value = in[(in[1].value < in[0].value) == is_least].value;
  }
  return bound;
}

int64_t apply_map(Machine *m, const Op *op, const Attr *map, uint32_t result, Span operands) {
  return int_of(m, map_number(m, op, map, result, operands));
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

void passed_resize(Machine *m, Passed *passed, uint32_t count) {
  if (!passed->items || count > passed->capacity) {
    bool is_few = count <= COUNT_OF(passed->few);
    passed->items = is_few ? passed->few : ARENA_ARRAY(m->arena, Datum, count);
    passed->capacity = is_few ? COUNT_OF(passed->few) : count;
  }
  passed->count = count;
}

void take(Machine *m, Passed *passed, const Op *op, Span span) {
  passed_resize(m, passed, span.count);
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

const Semantics *semantics_of(Machine *m, const Op *op) {
  static const Semantics *const tables[] = {
      scalar_semantics,   float_semantics,  shaped_semantics, structured_semantics,
      tensor_semantics,   buffer_semantics, vector_semantics, control_semantics,
      parallel_semantics, task_semantics,   part_semantics};
  static const Semantics opaque = {.run = run_opaque_op}, opaque_elementwise = {0};
  const Semantics *found = ptr_map_get(&m->semantics, op->info);
  if (found)
    return found;
  const char *name = op_has(op, OP_STRUCTURED) ? "linalg.generic" : op->info->name.data;
  for (size_t i = 0; i < COUNT_OF(tables) && !found; i++)
    for (const Semantics *row = tables[i]; row->name && !found; row++)
      found = strcmp(row->name, name) == 0 ? row : NULL;
  if (!found)
    found = op_has(op, OP_ELEMENTWISE) && op_has(op, OP_PURE) ? &opaque_elementwise : &opaque;
  return *ptr_map_slot(m->arena, &m->semantics, op->info) = (void *)found;
}

// A row with both functions is elementwise unless a scalar chooses between whole values.
void run_op(Machine *m, const Op *op) {
  m->op = op;
  const Semantics *row = semantics_of(m, op);
  uint32_t stack = m->frame->stack.count;
  if (!row->run || (row->compute && type_is_shaped(op_operand_type(op, 0))))
    run_elementwise(m, op);
  else
    row->run(m, op);
  if (op_has(op, OP_ALLOCA_SCOPE))
    release_stack(m, stack);
}

// Regions

static void count_step(Machine *m, const Op *op) {
  m->op = op;
  spend(m, 1);
  if (m->rules->reached && !op->prev)
    *ptr_map_slot(&m->ctx->arena, m->rules->reached, op->block) = op->block;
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
  SUPPORT(m, cases, "has cases that cannot be interpreted");
  for (uint32_t i = 1; i < branch->successor_count; i++)
    if (number_of_attr(cases[i - 1]).value == flag)
      return i;
  return 0;
}

static const Op *follow_branch(Machine *m, const Op *branch) {
  SUPPORT(m, branch->info->row->successor_operands, "has no row in the interpreter");
  uint32_t chosen = chosen_successor(m, branch);
  Passed passed = {0};
  take(m, &passed, branch, branch->info->row->successor_operands(branch, chosen));
  pass_to_block(m, &passed, branch->successors[chosen]);
  SUPPORT(m, branch->successors[chosen]->first, "goes to an empty block");
  return branch->successors[chosen]->first;
}

// The last op of a block ends it, even if it has no row to say so.
const Op *run_region(Machine *m, const Region *region) {
  SUPPORT(m, region->first && region->first->first, "has an empty region");
  const Op *op = region->first->first;
  for (count_step(m, op); op->next || op->successor_count; count_step(m, op)) {
    if (op->successor_count) {
      op = follow_branch(m, op);
    } else {
      run_op(m, op);
      op = op->next;
    }
  }
  EXPECT(m, !op_is(op, "ub.unreachable"), "is reached");
  m->op = region->op;
  return op;
}

void run_once(Machine *m, const Op *op, uint32_t region) {
  if (!op_body(op, region))
    return;
  Passed passed = {0};
  take_from(m, &passed, run_region(m, op->regions[region]), 0);
  pass_to_results(m, &passed, op);
}

// Calls

static const Attr *attribute_in(const Attr *all, uint32_t argument, const char *name) {
  return all && argument < all->count ? dict_get(all->items[argument], name) : NULL;
}

const Attr *argument_attribute(Machine *m, const Op *function, uint32_t argument,
                               const char *name) {
  const Attr *all = op_property(function, "arg_attrs");
  if (m->rules->argument_attrs && op_parent(function) == m->root) {
    void **first = ptr_map_slot(&m->ctx->arena, m->rules->argument_attrs, symbol_name(function));
    all = *first = *first ? *first : (void *)all;
  }
  return attribute_in(all, argument, name);
}

bool is_workspace(const Op *function, uint32_t argument) {
  return type_is_memref(function_type(function)->inputs.items[argument]) &&
         attribute_in(op_property(function, "arg_attrs"), argument, "bufd.workspace");
}

static bool is_read_only(Machine *m, const Op *function, uint32_t argument) {
  const Attr *writable = argument_attribute(m, function, argument, "bufferization.writable");
  return attr_is(writable, ATTR_INTEGER) && !writable->value;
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

const Op *call_function(Machine *m, Op *function, Passed *values) {
  const CheckHost *host = m->rules->host;
  SUPPORT(m, function && op_has(function, OP_FUNCTION), "calls what cannot be interpreted");
  EXPECT(m, values->count == function_type(function)->inputs.count,
         "calls a function of another type");
  if (!op_body(function, 0)) {
    if (!host->call_external || !host->call_external(m, function, values))
      call_opaque_function(m, function, values);
    return NULL;
  }
  SUPPORT(m, ++m->depth < MAX_DEPTH, "nests calls too deeply");
  Frame *caller = m->frame, *frame = m->frame = frame_new(m, function);
  frame->is_collector = op_attribute(function, "bufd.collector");
  frame->is_behind_call = op_property(function, "no_inline") || (caller && caller->is_behind_call);
  for (uint32_t i = 0; i < values->count; i++) {
    const View *view = values->items[i].view;
    if (view && is_read_only(m, function, i) && !is_lent(view)) {
      View *lent = view_alias(m, view);
      lent->lent_to = frame;
      values->items[i].view = lent;
    }
  }
  pass_to_block(m, values, op_body(function, 0));
  const Op *last = run_region(m, function->regions[0]);
  take_from(m, values, last, 0);
  release_stack(m, 0);
  frame->running = false;
  m->frame = caller;
  m->depth--;
  return last;
}
