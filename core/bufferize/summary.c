#include "core/bufferize/calls.h"

#include "core/bufferize/classes.h"
#include "core/bufferize/describe.h"
#include "core/ir/report.h"

static void check_access_attr(Context *ctx, const Op *function, uint32_t position) {
  static const char *const kinds[] = {"read-write", "read", "write", "none"};
  const Attr *access = function_argument_attr(function, position, "bufferization.access");
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    if (!access || (attr_is(access, ATTR_STRING) && str_is(access->text, kinds[i])))
      return;
  fail_op(ctx, DIAG_BUFFERIZE, function,
          "argument %u has a bufferization.access that is not \"read\", \"write\", \"read-write\" "
          "or \"none\"",
          position);
}

static bool has_handles(Types types) {
  for (uint32_t i = 0; i < types.count; i++) {
    const Type *type = type_element_or_self(types.items[i]);
    if (type->kind == TYPE_DIALECT && !type_is_tensor_like(type))
      return true;
  }
  return false;
}

Function *function_new(Program *program, Op *op) {
  Context *ctx = program->ctx;
  const Type *type = function_type(op);
  Function *function = ARENA_NEW(&ctx->scratch, Function);
  function->op = op;
  function->type = function->tensor_type = type;
  function->bufferized = op->info->row->buffers && program_allows(program, op);
  function->passes_handles = has_handles(type->inputs) || has_handles(type->results);
  if (op_body(op, 0)) {
    function->summary = summary_new(&ctx->scratch, type);
    return function;
  }
  for (uint32_t i = 0; function->bufferized && i < type->inputs.count; i++)
    check_access_attr(ctx, op, i);
  function->summary = summary_of_declaration(&ctx->scratch, op, type);
  function->stored_globals.scope = GLOBALS_ALL;
  // What may be any buffer may be a constant, or a buffer that the function is given and may keep.
  Origins any = ORIGIN_CONSTANT;
  for (uint32_t i = 0; i < type->inputs.count; i++)
    if (type_is_buffer(type->inputs.items[i]) && function->summary->arguments[i].group != NO_INDEX)
      any |= ORIGIN_MEMORY | ORIGIN_ARGUMENT;
  for (uint32_t i = 0; i < type->results.count; i++)
    if (function->summary->results[i].origins & ORIGIN_UNKNOWN)
      function->summary->results[i].origins = any;
  return function;
}

void function_assume_worst(Function *function, bool of_writes) {
  const Type *type = function->tensor_type;
  int32_t group = NO_INDEX;
  for (uint32_t i = 0; i < type->results.count; i++) {
    if (!type_is_tensor_like(type->results.items[i]))
      continue;
    if (group == NO_INDEX)
      group = (int32_t)i;
    ResultSummary *result = &function->summary->results[i];
    *result = (ResultSummary){result->origins | ORIGIN_CONSTANT, result->fates, group};
    if (of_writes) {
      result->origins |= ORIGIN_MEMORY | ORIGINS_OUTSIDE;
      result->fates |= FATE_ESCAPED;
    }
  }
  for (uint32_t i = 0; i < type->inputs.count; i++)
    function->summary->arguments[i] =
        (ArgumentSummary){function->summary->arguments[i].fates | FATE_READ |
                              (of_writes ? FATE_WRITTEN | FATE_ESCAPED : 0),
                          group};
  function->loaded_globals.scope = GLOBALS_ALL;
  if (of_writes)
    function->stored_globals.scope = GLOBALS_ALL;
}

// The argument that a returned tensor is, wherever the two overlap.
static int32_t same_argument(const PtrMap *arguments, const Tensor *returned) {
  const Tensor *argument = ptr_map_get(arguments, returned->window);
  return argument && class_of(argument) == class_of(returned) ? (int32_t)argument->value->index
                                                              : NO_INDEX;
}

static bool summarize_return(Unit *unit, const Step *step, const PtrMap *arguments, bool is_first) {
  Function *function = unit->function;
  bool changed = false;
  for (uint32_t i = 0; i < step->access_count; i++) {
    const Tensor *returned = step->accesses[i].tensor;
    int32_t position = (int32_t)use_index(step->accesses[i].use);
    ResultSummary *result = &function->summary->results[position];
    AliasClass *class = class_of(returned);
    if (class->first_result == NO_INDEX)
      class->first_result = position;
    changed |= summary_join_results(function->summary, position, class->first_result);
    changed |= add_flags(&result->origins, class->origins);
    changed |= add_flags(&result->fates, class->fates & FATES_KEPT);
    int32_t same_as = same_argument(arguments, returned);
    if (!is_first && same_as != result_same_as(result))
      same_as = NO_INDEX;
    changed |= same_as != result_same_as(result);
    result->same =
        same_as == NO_INDEX ? (Twin){TWIN_NONE} : (Twin){TWIN_ARGUMENT, (uint32_t)same_as};
  }
  return changed;
}

static bool summarize_argument(Summary *summary, const Tensor *argument) {
  uint32_t index = argument->value->index;
  const AliasClass *class = class_of(argument);
  bool is_written = (class->fates & FATE_WRITTEN) && argument->written && !argument->read_only;
  bool changed = add_flags(&summary->arguments[index].fates,
                           (argument->needed ? FATE_READ : 0) | (is_written ? FATE_WRITTEN : 0) |
                               (class->fates & ~(Fates)FATE_WRITTEN));
  return (class->first_result != NO_INDEX &&
          summary_join_argument(summary, index, class->first_result)) ||
         changed;
}

bool function_summarize(Unit *unit) {
  Function *function = unit->function;
  const Type *type = function->tensor_type;
  bool changed = function->is_called && summarize_globals(unit);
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
  for (uint32_t i = 0; i < type->inputs.count; i++)
    if (unit_tensor(unit, block_argument(entry, i)))
      changed |= summarize_argument(function->summary, unit_tensor(unit, block_argument(entry, i)));
  summary_settle_groups(function->summary);
  function->summarized = true;
  return changed;
}
