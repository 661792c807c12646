#include "core/bufferize/calls.h"

#include "core/bufferize/describe.h"
#include "core/ir/layout.h"
#include "core/ir/report.h"
#include "core/ir/spelling.h"

void describe_argument(Unit *unit, Tensor *argument) {
  uint32_t position = argument->value->index;
  const Attr *writable = function_argument_attr(unit->root, position, "bufferization.writable");
  tensor_from_outside(argument, !attr_is(writable, ATTR_INTEGER) || writable->value != 0);
  argument->buffer_type = unit->function->type->inputs.items[position];
}

static void describe_call_results(Unit *unit, Step *step, const Function *callee) {
  for (uint32_t i = 0; i < step->op->result_count; i++) {
    Tensor *result = step_result(unit, step, i);
    const ResultSummary *summary = &callee->summary->results[i];
    if (!result)
      continue;
    result->read_only = summary->origins & ORIGIN_CONSTANT;
    result->is_never_freed = summary->origins & ORIGIN_BORROWED;
    if (summary->origins & ORIGIN_MEMORY)
      tensor_from_buffer(unit, result);
    step_keep_result(unit, step, result, summary->fates);
    if (summary->group != (int32_t)i && step_result(unit, step, (uint32_t)summary->group)) {
      result->shares_with = step_result(unit, step, (uint32_t)summary->group);
      result->shares_with->definition = DEFINED_UNKNOWN;
    }
    if (result->sources || result->shares_with || result->read_only)
      result->definition = DEFINED_UNKNOWN;
  }
  for (uint32_t i = 0; i < step->op->result_count; i++) {
    Tensor *result = step_result(unit, step, i);
    if (result && callee->summary->results[i].same.kind != TWIN_NONE && !result->read_only) {
      result->definition = DEFINED_PASSED;
      result->passed = step_access(step, callee->summary->results[i].same.index);
    }
  }
}

void describe_call(Unit *unit, Step *step) {
  const Function *callee = step->callee;
  step_call_globals(unit, step, callee);
  if (!step->model || !callee)
    return;
  for (uint32_t i = 0; i < step->access_count; i++) {
    Access *access = &step->accesses[i];
    const ArgumentSummary *argument = &callee->summary->arguments[use_index(access->use)];
    Fates fates = argument->fates;
    access->flags = (fates & FATE_READ ? ACCESS_READS : 0) |
                    (fates & FATE_WRITTEN ? ACCESS_WRITES : 0) |
                    (fates & FATE_FREED ? ACCESS_FREES : 0);
    Tensor *result =
        argument->group == NO_INDEX ? NULL : step_result(unit, step, (uint32_t)argument->group);
    if (result)
      access_flows_to(access, result, access->flags);
    access_keeps(access, fates | (!result && argument->group != NO_INDEX ? FATE_ESCAPED : 0));
  }
  describe_call_results(unit, step, callee);
}

// The caller may store to any global while it still holds a result, or a buffer or a task that this
// function leaves, so none of those stays in one.
void describe_return(Unit *unit, Step *step) {
  VEC_PUSH(&unit->ctx->scratch, &unit->returns, step);
  step_leave_globals(unit, step);
}

static const Type *argument_type(Program *program, const Function *function, uint32_t position) {
  Context *ctx = program->ctx;
  const Type *tensor = function->tensor_type->inputs.items[position];
  const Type *type = buffer_type_for(program, function->op->loc, tensor, BUFD_PLACE_ARGUMENT, NULL);
  const Attr *layout =
      function_argument_attr(function->op, position, "bufferization.buffer_layout");
  if (!layout || type == tensor)
    return type;
  if (!type_is_memref(type) || !attr_can_be_layout(layout, type->rank))
    fail_op(ctx, DIAG_BUFFERIZE, function->op,
            "argument %u has a bufferization.buffer_layout that does not fit %s", position,
            type_text(ctx, tensor));
  return type_with_layout(ctx, type, layout);
}

// An earlier deallocation has settled nothing about results that were tensors.
static void publish_type(Context *ctx, const Function *function) {
  if (type_returns_tensors(function->tensor_type))
    op_set_attribute(ctx, function->op, DEALLOCATED_ATTRIBUTE, NULL);

  op_set_property(ctx, function->op, "function_type", attr_type(ctx, function->type));
}

void function_declare_buffers(Program *program, Function *function) {
  Context *ctx = program->ctx;
  const Type *type = function->tensor_type;
  ArenaMark mark = arena_mark(&ctx->scratch);
  TypeVec inputs = {0}, results = {0};
  for (uint32_t i = 0; i < type->inputs.count; i++)
    VEC_PUSH(&ctx->scratch, &inputs, argument_type(program, function, i));
  for (uint32_t i = 0; i < type->results.count; i++)
    VEC_PUSH(&ctx->scratch, &results,
             buffer_type_for(program, function->op->loc, type->results.items[i], BUFD_PLACE_RESULT,
                             NULL));
  function->type = type_function(ctx, TYPES_OF(inputs), TYPES_OF(results));
  if (!op_body(function->op, 0) || !function_infers_results(program, function))
    publish_type(ctx, function);
  arena_rewind(&ctx->scratch, mark);
}

// Calls within a cycle are rewritten before the callee's body is, so they need its types early.
bool function_infers_results(const Program *program, const Function *function) {
  return program->options->boundary_layout == LAYOUT_INFER && !function->recursive &&
         hooks_infer_result_layouts(program->ctx);
}

const Type *call_result_type(Unit *unit, const Tensor *result) {
  const Type *returned = result->step->callee->type->results.items[result->value->index];
  return buffer_type_with_shape(unit->ctx, returned, result->type);
}

void rewrite_call(Unit *unit, Step *step) {
  Op *call = step->op;
  if (!step->callee)
    return;
  Types returned = step->callee->type->results;
  Builder after = builder_after(unit->ctx, call);
  for (uint32_t i = 0; i < call->result_count; i++) {
    Value *result = &call->results[i];
    Tensor *tensor = unit_tensor(unit, result);
    const Type *expected = tensor ? tensor->buffer_type : result->type;
    if (!tensor && expected != returned.items[i]) {
      // The callee's result lost a cast, which its users here still count on.
      result->type = returned.items[i];
      Value *cast = emit_cast(&after, result, expected);
      value_replace_uses(result, cast);
      use_set(cast->op->operands, result);
    }
    result->type = returned.items[i];
    if (tensor)
      tensor->buffer = emit_cast(&after, result, tensor->view_type);
  }
}

// mlir-opt drops a last cast whose type is the declared one. Signatures are how programs link, so
// the same casts go here.
static Value *inferred_result(const Step *step, uint32_t position, const Type *declared) {
  Value *returned = op_operand(step->op, position);
  const Access *access = step_access(step, position);
  const Step *producer = access ? access->tensor->step : NULL;
  bool droppable = returned->type == declared || (producer && op_has(producer->op, OP_CALL));
  return droppable && returned->op && op_is(returned->op, "memref.cast")
             ? op_operand(returned->op, 0)
             : returned;
}

// Returns that agree on a memory space need not leave it, even if their layouts differ.
static const Type *in_returned_space(const Unit *unit, uint32_t position, const Type *declared) {
  const Attr *space = declared->memory_space;
  for (uint32_t i = 0; i < unit->returns.count; i++) {
    const Type *type = op_operand_type(unit->returns.items[i]->op, position);
    if (!type_is_memref(type) || !type_is_memref(declared) || (i && type->memory_space != space))
      return declared;
    space = type->memory_space;
  }
  return space == declared->memory_space ? declared
                                         : type_memref(unit->ctx, declared->rank, declared->shape,
                                                       declared->element, declared->layout, space);
}

static const Type *infer_result(Unit *unit, uint32_t position, const Type *declared) {
  const Type *agreed = NULL;
  for (uint32_t i = 0; i < unit->returns.count; i++) {
    const Type *type = inferred_result(unit->returns.items[i], position, declared)->type;
    agreed = !agreed || agreed == type ? type : declared;
    if (agreed == declared)
      break;
  }
  if (agreed == declared)
    agreed = declared = in_returned_space(unit, position, declared);
  for (uint32_t i = 0; i < unit->returns.count; i++) {
    Op *op = unit->returns.items[i]->op;
    Value *old = op_operand(op, position);
    Value *value =
        agreed == declared ? old : inferred_result(unit->returns.items[i], position, declared);
    Builder builder = builder_before(unit->ctx, op);
    if (!cast_is_certain(unit->ctx, value->type, agreed)) {
      builder.cause = layout_cause(unit, unit->returns.items[i], position, value->type, agreed);
      value = emit_copy_of(unit, &builder, value,
                           buffer_type_to_copy_into(unit->ctx, value->type, agreed), true);
      unit->function->summary->results[position].base.kind = TWIN_NONE;
    }
    use_set(&op->operands[position], emit_cast(&builder, value, agreed));
    if (!old->uses && old->op)
      VEC_PUSH(&unit->ctx->scratch, &unit->maybe_unused, old->op);
  }
  return agreed ? agreed : declared;
}

static void note_certain_results(Unit *unit) {
  Function *function = unit->function;
  const Block *entry = op_body(function->op, 0);
  for (uint32_t i = 0; i < unit->returns.count; i++) {
    const Step *step = unit->returns.items[i];
    for (uint32_t j = 0; j < step->access_count; j++) {
      const Access *access = &step->accesses[j];
      ResultSummary *result = &function->summary->results[use_index(access->use)];
      bool is_certain =
          (i == 0 || result->base.kind != TWIN_NONE) && result->same.kind != TWIN_NONE &&
          !access->copied_type &&
          access->tensor->origin == unit_tensor(unit, block_argument(entry, result->same.index));
      result->base = is_certain ? result->same : (Twin){TWIN_NONE};
    }
  }
}

// The attributes that steered the analysis mean nothing on a buffer.
static void drop_argument_attrs(Context *ctx, Op *function) {
  static const char *const spent[] = {"bufferization.writable", "bufferization.buffer_layout"};
  const Attr *all = op_property(function, "arg_attrs");
  if (!all)
    return;
  const Attr **kept = ARENA_ARRAY(&ctx->scratch, const Attr *, all->count);
  bool any = false;
  for (uint32_t i = 0; i < all->count; i++) {
    const Attr *dict = all->items[i];
    for (size_t j = 0; j < COUNT_OF(spent); j++)
      dict = dict_with(ctx, dict, str(spent[j]), NULL);
    any |= dict != NULL;
    kept[i] = dict ? dict : attr_dict(ctx, NULL, 0);
  }
  op_set_property(ctx, function, "arg_attrs", any ? attr_array(ctx, kept, all->count) : NULL);
}

void rewrite_signature(Unit *unit) {
  Context *ctx = unit->ctx;
  Function *function = unit->function;
  drop_argument_attrs(ctx, function->op);
  if (!function->recursive)
    note_certain_results(unit);
  if (!function_infers_results(unit->program, function))
    return;
  const Type *declared = function->type;
  TypeVec results = {0};
  for (uint32_t i = 0; i < declared->results.count; i++) {
    const Type *type = declared->results.items[i];
    VEC_PUSH(&ctx->scratch, &results, type_is_buffer(type) ? infer_result(unit, i, type) : type);
  }
  function->type = type_function(ctx, declared->inputs, TYPES_OF(results));
  publish_type(ctx, function);
}
