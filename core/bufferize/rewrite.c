// Puts buffers in place of tensors, in one walk in the order of time.
#include "core/bufferize/calls.h"
#include "core/bufferize/classes.h"
#include "core/bufferize/describe.h"
#include "core/ir/signature.h"

static Builder builder_for(Unit *unit, Op *op) {
  Op *before = op_outside_seals(op);
  return (Builder){unit->ctx, before->block, before, op->loc};
}

static Builder builder_after_definition(Unit *unit, const Value *value) {
  if (value->op)
    return builder_after(unit->ctx, value->op);
  Block *block = value_block(value);
  return (Builder){unit->ctx, block, block->first, value_loc(value)};
}

// A tensor from an op that stays on tensors gets its buffer when one is first wanted.
static Value *buffer_of(Unit *unit, Tensor *tensor) {
  if (!tensor->buffer) {
    Builder builder = builder_after_definition(unit, tensor->value);
    Op *op = build_op(&builder, "bufferization.to_buffer", &tensor->value, 1, tensor->buffer_type);
    op_set_property(unit->ctx, op, "read_only", attr_unit(unit->ctx));
    tensor->buffer = op->results;
  }
  return tensor->buffer;
}

static bool is_worth_copying(const Access *access) {
  bool is_load = access->target && !access->use;
  return is_load ? access->target->needed
                 : access_needs_contents(access) && !access->tensor->undefined;
}

static Value *without_cast(Unit *unit, Value *buffer) {
  Op *cast = buffer->op;
  if (!cast || !op_is(cast, "memref.cast") || cast->operands->value->type->rank == UNRANKED)
    return buffer;
  VEC_PUSH(&unit->ctx->scratch, &unit->maybe_unused, cast);
  return cast->operands->value;
}

// A caller may be the one to wait for a task that reads its memory, so a copy must last as long.
static Value *standing_in(Unit *unit, Value *copy, const Tensor *original, Fates fates) {
  if ((fates & FATE_DETACHED) && unit->function && unit->function->is_called &&
      (original->is_snapshot || !tensor_is_allocated_here(original)))
    op_set_attribute(unit->ctx, copy->op, STANDS_IN_ATTRIBUTE, attr_unit(unit->ctx));
  return copy;
}

static Value *copy_for(Unit *unit, Builder builder, const Access *access, Value *buffer,
                       const Type *type) {
  builder.cause = access_cause(unit, access);
  Fates fates =
      access->fates |
      (access->flags & ACCESS_LENDS && access->target ? class_of(access->target)->fates : 0);
  return standing_in(unit, emit_copy_of(unit, &builder, buffer, type, is_worth_copying(access)),
                     access->tensor, fates);
}

// The tensor's own buffer, or a copy if the access needs one.
static Value *buffer_for(Unit *unit, Builder builder, const Access *access) {
  Value *buffer = buffer_of(unit, access->tensor);
  return access->copied_type ? copy_for(unit, builder, access, buffer, access->copied_type)
                             : buffer;
}

static void give_buffers(Unit *unit, const Step *step, Builder *builder) {
  for (uint32_t i = 0; i < step->access_count; i++) {
    const Access *access = &step->accesses[i];
    Value *buffer = buffer_for(unit, *builder, access);
    if (step->model->traits & MODEL_IGNORES_CASTS)
      buffer = without_cast(unit, buffer);
    use_set(access->use, access->wanted ? emit_cast(builder, buffer, access->wanted) : buffer);
  }
}

static void give_tensors(Unit *unit, const Step *step, Builder *builder) {
  for (uint32_t i = 0; i < step->access_count; i++) {
    const Access *access = &step->accesses[i];
    Tensor *tensor = access->tensor;
    if (tensor->stays_tensor)
      continue;
    Value *buffer = buffer_for(unit, *builder, access);
    Op *conversion = build_op(builder, "bufferization.to_tensor", &buffer, 1, tensor->type);
    if (access->flags == ACCESS_COPIED) {
      op_set_property(unit->ctx, conversion, "restrict", attr_unit(unit->ctx));
      op_set_property(unit->ctx, conversion, "writable", attr_unit(unit->ctx));
    }
    use_set(access->use, conversion->results);
  }
}

void rewrite_in_place(Unit *unit, Step *step, Builder *builder) {
  (void)unit, (void)builder;
  for (uint32_t i = 0; i < step->access_count; i++)
    if (step->accesses[i].target)
      step->accesses[i].target->buffer = step->accesses[i].use->value;
  if (step->op->result_count && type_is_tensor_like(step->op->results->type))
    step->op->result_count = 0;
}

void rewrite_results(Unit *unit, Step *step) {
  Op *op = step->op;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < op->result_count; i++) {
    Tensor *tensor = step_result(unit, step, i);
    if (tensor && tensor->buffer)
      continue;
    Value *result = &op->results[kept++];
    result->type = tensor ? tensor->view_type : op->results[i].type;
    if (tensor)
      tensor->buffer = result;
    else
      value_replace_uses(&op->results[i], result);
  }
  op->result_count = kept;
}

void rewrite_as(Unit *unit, Step *step, const char *name) {
  Context *ctx = unit->ctx;
  Op *op = step->op;
  OpState state;
  state_init(&state, ctx, op_info(ctx, str(name)), op->loc);
  for (uint32_t i = 0; op->properties && i < op->properties->count; i++)
    if (op_info_has_property(state.info, op->properties->entries[i].name))
      VEC_PUSH(&ctx->scratch, &state.properties, op->properties->entries[i]);
  signature_complete(&state);
  op->info = state.info;
  op->properties = state.properties.count
                       ? attr_dict(ctx, state.properties.items, state.properties.count)
                       : NULL;
  Tensor *result = op->result_count ? step_result(unit, step, 0) : NULL;
  if (result) {
    op->results->type = result->view_type ? result->view_type : result->buffer_type;
    result->buffer = op->results;
    VEC_PUSH(&ctx->scratch, &unit->maybe_unused, op);
  }
}

void rewrite_to(Unit *unit, Step *step, Value *buffer) {
  step_result(unit, step, 0)->buffer = buffer;
  op_erase(step->op);
}

static void rewrite_step(Unit *unit, Step *step) {
  Builder builder = builder_for(unit, step->op);
  for (uint32_t i = 0; step->captures && i < step->captures->count; i++) {
    const Access *access = step->captures->items[i];
    access->target->buffer = buffer_for(unit, builder, access);
    access->target->stays_tensor = access->tensor->stays_tensor && !access->copied_type;
  }
  if (!step->model) {
    give_tensors(unit, step, &builder);
    return;
  }
  if (step->access_count && access_is_dropped(step->accesses)) {
    op_erase(step->op);
    return;
  }
  give_buffers(unit, step, &builder);
  Builder after = builder_after(unit->ctx, builder.before);
  builder.cause = step_cause(unit, step);
  if (op_has(step->op, OP_CALL))
    rewrite_call(unit, step);
  else if (step->model->traits & MODEL_CONTROL_FLOW)
    rewrite_control_flow(unit, step, &builder);
  else if (step->model->becomes)
    rewrite_as(unit, step, step->model->becomes);
  else
    step->model->rewrite(unit, step, &builder);
  for (uint32_t i = 0; i < step->result_count; i++) {
    Tensor *result = step_result(unit, step, i);
    if (result && result->sources && result->sources->copies_result)
      result->buffer = copy_for(unit, after, result->sources, result->buffer, result->buffer_type);
    if (!result || !result->is_snapshot)
      continue;
    after.cause = step->met_bound ? step_cause(unit, step) : ptr_map_get(&unit->causes, result);
    result->buffer = emit_copy_of(unit, &after, result->buffer, result->buffer_type, true);
    standing_in(unit, result->buffer, result, class_of(result)->fates);
  }
}

// Block arguments and the results of control flow keep their identity, and change their type.
static void retype(Tensor *tensor) {
  bool is_argument = !tensor->step && !tensor->stays_tensor && !tensor_is_captured(tensor);
  bool is_flow_result =
      step_model_has(tensor->step, MODEL_CONTROL_FLOW) && !(tensor->step->traits & OP_CALL);
  if (tensor->value && (is_argument || is_flow_result)) {
    tensor->value->type = tensor->buffer_type;
    tensor->buffer = tensor->value;
  }
}

// Later ops first, so that a view goes before the allocation that it kept.
static void erase_unused(Unit *unit) {
  while (unit->maybe_unused.count) {
    guard_poll(&unit->ctx->guard);
    Op *op = VEC_POP(&unit->maybe_unused);
    if (op->block && op->result_count == 1 && !op->results->uses && op_has(op, OP_PURE) &&
        !op->region_count)
      op_erase(op);
  }
}

void unit_rewrite(Unit *unit) {
  SWEEP (i, &unit->ctx->guard, unit->tensors)
    retype(unit->tensors.items[i]);
  SWEEP (i, &unit->ctx->guard, unit->steps) {
    ir_look_ahead(unit->steps.items[i]->op);
    uint32_t first_added = unit->maybe_unused.count;
    rewrite_step(unit, unit->steps.items[i]);
    if (unit->program->copying_loops.count)
      hoist_allocations(unit, unit->steps.items[i], first_added);
  }
  SWEEP (i, &unit->ctx->guard, unit->steps) {
    Step *step = unit->steps.items[i];
    if (step_model_has(step, MODEL_CONTROL_FLOW) && step->model->rewrite)
      step->model->rewrite(unit, step, NULL);
  }
  if (unit->function && unit->function->bufferized)
    rewrite_signature(unit);
  // There are new buffers to free.
  if (unit->tensors.count)
    op_set_attribute(unit->ctx, unit->root, DEALLOCATED_ATTRIBUTE, NULL);
  erase_unused(unit);
}
