#include "core/bufferize/calls.h"

#include "core/bufferize/classes.h"
#include "core/ir/report.h"

const Attr *function_argument_attr(const Op *function, uint32_t argument, const char *name) {
  const Attr *all = op_property(function, "arg_attrs");
  return all ? dict_get(all->items[argument], name) : NULL;
}

static void summarize_declared_argument(Context *ctx, Function *function, uint32_t position) {
  static const struct {
    const char *access;
    bool read, written;
  } kinds[] = {{"read-write", true, true},
               {"read", true, false},
               {"write", false, true},
               {"none", false, false}};
  const Attr *access = function_argument_attr(function->op, position, "bufferization.access");
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    if (!access || (attr_is(access, ATTR_STRING) && str_is(access->text, kinds[i].access))) {
      function->arguments[position].read = kinds[i].read;
      function->arguments[position].written = kinds[i].written;
      return;
    }
  }
  fail_op(ctx, DIAG_BUFFERIZE, function->op,
          "argument %u has a bufferization.access that is not \"read\", \"write\", \"read-write\" "
          "or \"none\"",
          position);
}

Function *function_new(Program *program, Op *op) {
  Context *ctx = program->ctx;
  const Type *type = function_type(op);
  Function *function = ARENA_NEW(&ctx->scratch, Function);
  function->op = op;
  function->type = function->tensor_type = type;
  function->bufferized = op->info->row->buffers && program_allows(program, op);
  function->arguments = ARENA_ARRAY(&ctx->scratch, ArgumentSummary, type->inputs.count);
  function->results = ARENA_ARRAY(&ctx->scratch, ResultSummary, type->results.count);
  for (uint32_t i = 0; i < type->inputs.count; i++) {
    function->arguments[i].group = NO_POSITION;
    if (!op_body(op, 0) && function->bufferized)
      summarize_declared_argument(ctx, function, i);
  }
  for (uint32_t i = 0; i < type->results.count; i++)
    function->results[i] = (ResultSummary){.group = (int32_t)i, .same_as = NO_POSITION};
  return function;
}

void function_assume_worst(Function *function, bool of_writes) {
  const Type *type = function->tensor_type;
  int32_t group = NO_POSITION;
  for (uint32_t i = 0; i < type->results.count; i++) {
    if (!type_is_tensor_like(type->results.items[i]))
      continue;
    if (group == NO_POSITION)
      group = (int32_t)i;
    function->results[i] =
        (ResultSummary){.group = group, .same_as = NO_POSITION, .read_only = true};
  }
  for (uint32_t i = 0; i < type->inputs.count; i++)
    function->arguments[i] = (ArgumentSummary){
        .read = true, .written = of_writes || function->arguments[i].written, .group = group};
  if (of_writes)
    function->stored_globals = ~(GlobalSet)0;
}

// Groups are a union-find over the results, whose roots are the first of each.
static int32_t group_root(const Function *function, int32_t result) {
  ResultSummary *results = function->results;
  while (results[result].group != result)
    result = results[result].group = results[results[result].group].group;
  return result;
}

static bool join_groups(Function *function, int32_t a, int32_t b) {
  a = group_root(function, a);
  b = group_root(function, b);
  function->results[a > b ? a : b].group = a > b ? b : a;
  return a != b;
}

static bool raise_flag(bool *flag, bool value) {
  bool changed = value && !*flag;
  *flag |= value;
  return changed;
}

// The argument that a returned tensor is, wherever the two overlap.
static int32_t same_argument(const PtrMap *arguments, const Tensor *returned) {
  const Tensor *argument = ptr_map_get(arguments, returned->window);
  return argument && class_of(argument) == class_of(returned) ? (int32_t)argument->value->index
                                                              : NO_POSITION;
}

static bool summarize_return(Unit *unit, const Step *step, const PtrMap *arguments, bool is_first) {
  Function *function = unit->function;
  bool changed = false;
  for (uint32_t i = 0; i < step->access_count; i++) {
    const Tensor *returned = step->accesses[i].tensor;
    int32_t position = (int32_t)use_index(step->accesses[i].use);
    ResultSummary *result = &function->results[position];
    AliasClass *class = class_of(returned);
    if (class->first_result == NO_POSITION)
      class->first_result = position;
    changed |= join_groups(function, position, class->first_result);
    changed |= raise_flag(&result->read_only, class->read_only);
    int32_t same_as = same_argument(arguments, returned);
    if (!is_first && same_as != result->same_as)
      same_as = NO_POSITION;
    changed |= same_as != result->same_as;
    result->same_as = same_as;
  }
  return changed;
}

// A buffer that escaped as a memref may come back through to_tensor, as any read-only result.
static bool summarize_escapes(Unit *unit) {
  Function *function = unit->function;
  int32_t count = (int32_t)function->tensor_type->results.count, first = 0;
  while (first < count && !function->results[first].read_only)
    first++;
  bool changed = false, any = false;
  for (uint32_t i = 0; first < count && i < unit->tensors.count; i++) {
    AliasClass *class = class_of(unit->tensors.items[i]);
    if (!class->escapes)
      continue;
    any = true;
    if (class->first_result == NO_POSITION)
      class->first_result = first;
    changed |= join_groups(function, first, class->first_result);
  }
  for (int32_t i = first; any && i < count; i++)
    if (function->results[i].read_only)
      changed |= join_groups(function, first, i);
  return changed;
}

static bool summarize_argument(Function *function, const Tensor *argument) {
  ArgumentSummary *summary = &function->arguments[argument->value->index];
  const AliasClass *class = class_of(argument);
  bool changed = raise_flag(&summary->read, argument->needed);
  changed |=
      raise_flag(&summary->written, class->written && argument->written && !argument->read_only);
  if (class->first_result == NO_POSITION)
    return changed;
  if (summary->group != NO_POSITION)
    return join_groups(function, summary->group, class->first_result) || changed;
  summary->group = class->first_result;
  return true;
}

bool function_summarize(Unit *unit) {
  Function *function = unit->function;
  const Type *type = function->tensor_type;
  bool changed = (unit->stored_globals & ~function->stored_globals) != 0;
  function->stored_globals |= unit->stored_globals;
  if (!function->bufferized)
    return changed;
  const Block *entry = op_body(function->op, 0);
  PtrMap arguments = {0};
  for (uint32_t i = 0; i < type->inputs.count; i++) {
    Tensor *argument = unit_tensor(unit, block_argument(entry, i));
    if (argument)
      *ptr_map_slot(&unit->ctx->scratch, &arguments, argument->window) = argument;
  }
  for (uint32_t i = 0; i < unit->returns.count; i++)
    changed |=
        summarize_return(unit, unit->returns.items[i], &arguments, i == 0 && !function->summarized);
  changed |= summarize_escapes(unit);
  for (uint32_t i = 0; i < type->inputs.count; i++)
    if (unit_tensor(unit, block_argument(entry, i)))
      changed |= summarize_argument(function, unit_tensor(unit, block_argument(entry, i)));
  for (uint32_t i = 0; i < type->results.count; i++)
    function->results[i].group = group_root(function, (int32_t)i);
  for (uint32_t i = 0; i < type->inputs.count; i++)
    if (function->arguments[i].group != NO_POSITION)
      function->arguments[i].group = group_root(function, function->arguments[i].group);
  function->summarized = true;
  return changed;
}
