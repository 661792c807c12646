#include "core/bufferize/described.h"

#include "core/bufferize/model.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/verify_signature.h"

static const DescribedOp *description_of(const Op *op) {
  return op->info->row->details;
}

static AccessFlags flags_of(const DescribedOperands *operands) {
  bool reads = operands->reads ||
               (operands->aliasing == ALIASES_PART && (operands->keeps || !operands->writes));
  bool keeps = operands->aliasing == ALIASES_EQUIVALENT && (operands->keeps || !operands->writes);
  return (reads ? ACCESS_READS : keeps ? ACCESS_KEEPS : 0) | (operands->writes ? ACCESS_WRITES : 0);
}

// NULL if it aliases none.
static Tensor *aliased_result(Unit *unit, const Step *step, const DescribedOperands *operands,
                              uint32_t position) {
  if (operands->aliasing == ALIASES_NOTHING)
    return NULL;
  Span results = op_result_group(step->op, operands->results);
  uint32_t offset = operands->aliasing == ALIASES_EQUIVALENT ? position : 0;
  Tensor *result = offset < results.count ? step_result(unit, step, results.first + offset) : NULL;
  if (!result)
    fail_op(unit->ctx, DIAG_BUFFERIZE, step->op,
            "has no tensor among '%s' for its operand '%s' to become", operands->results,
            operands->group);
  return result;
}

static void describe_operands(Unit *unit, Step *step, const DescribedOperands *operands) {
  Span span = op_operand_group(step->op, operands->group);
  for (uint32_t i = 0; i < span.count; i++) {
    Access *access = step_access(step, span.first + i);
    if (!access)
      continue;
    access->flags = flags_of(operands);
    access->pattern = operands->elementwise ? step : NULL;
    Tensor *result = aliased_result(unit, step, operands, i);
    if (!result)
      continue;
    bool is_same = operands->aliasing == ALIASES_EQUIVALENT && !result->sources &&
                   result->type == access->tensor->type;
    if (operands->is_destination && !is_same)
      fail_op(unit->ctx, DIAG_BUFFERIZE, step->op,
              "needs its destination '%s' and its result to have one type", operands->group);
    result->definition = is_same ? DEFINED_SAME : DEFINED_UNKNOWN;
    access_flows_to(access, result, access->flags);
  }
}

static void describe(Unit *unit, Step *step) {
  const DescribedOp *described = description_of(step->op);
  for (uint32_t i = 0; i < described->operand_count; i++)
    describe_operands(unit, step, &described->operands[i]);
  for (uint32_t i = 0; i < described->result_count; i++) {
    const DescribedResults *results = &described->results[i];
    Span span = op_result_group(step->op, results->group);
    for (uint32_t j = 0; j < span.count; j++) {
      Tensor *result = step_result(unit, step, span.first + j);
      if (!result)
        continue;
      result->undefined = results->undefined && !results->existing && !result->sources;
      result->read_only = results->read_only;
      if ((results->existing || results->read_only) && !result->sources)
        result->definition = DEFINED_OUTSIDE;
    }
  }
}

static const Type *result_type(Unit *unit, const Tensor *result) {
  if (result->definition == DEFINED_SAME)
    return access_buffer_type(result->sources);
  const Type *near = result->sources ? result->sources->tensor->buffer_type : NULL;
  bool is_new = result->definition == DEFINED_FRESH;
  return buffer_type_for(unit->program, result->step->op->loc, result->type,
                         is_new ? BUFD_PLACE_ALLOCATION : BUFD_PLACE_UNKNOWN_OP, near);
}

// Properties that the new op does not declare stay, as attributes.
static void rename_op(Context *ctx, Op *op, const char *name) {
  OpState state;
  state_init(&state, ctx, op_info(ctx, str(name)), op->loc);
  op->info = state.info;
  if (op_has(op, OP_UNKNOWN))
    return;
  state_set_all(&state, op->attributes);
  state_set_all(&state, op->properties);
  if (!op_info_has_property(state.info, str("operandSegmentSizes")))
    state_set(&state, "operandSegmentSizes", NULL);
  signature_complete(&state);
  op->properties = state.properties.count
                       ? attr_dict(ctx, state.properties.items, state.properties.count)
                       : NULL;
  op->attributes = state.attributes.count
                       ? attr_dict(ctx, state.attributes.items, state.attributes.count)
                       : NULL;
}

static void rename_described(Unit *unit, Step *step, Builder *builder) {
  (void)builder;
  if (description_of(step->op)->becomes)
    rename_op(unit->ctx, step->op, description_of(step->op)->becomes);
}

static void rewrite(Unit *unit, Step *step, Builder *builder) {
  const DescribedOp *described = description_of(step->op);
  for (uint32_t i = 0; i < described->operand_count; i++) {
    Span span = op_operand_group(step->op, described->operands[i].group);
    for (uint32_t j = 0; described->operands[i].is_destination && j < span.count; j++) {
      const Access *access = step_access(step, span.first + j);
      if (access)
        access->target->buffer = access->use->value;
    }
  }
  rewrite_results(unit, step);
  rename_described(unit, step, builder);

  // The rest of the rewrite looks at this op, and trusts its row.
  const Op *op = step->op;
  if (!op_has(op, OP_UNKNOWN))
    verify_signature(unit->ctx, op);
  if (op->info->row->verify && !op->region_count)
    op->info->row->verify(unit->ctx, op);
}

const BufferModel described_buffers = {.traits = MODEL_ANY_BUFFER,
                                       .describe = describe,
                                       .result_type = result_type,
                                       .rewrite = rewrite};

static bool always_iterates(const Op *loop) {
  const DescribedOp *described = description_of(loop);
  return described->lower_bound && described->upper_bound &&
         bounds_are_ordered(op_named_operand(loop, described->lower_bound),
                            op_named_operand(loop, described->upper_bound));
}

const BufferModel described_flow_buffers = {
    .traits = MODEL_CONTROL_FLOW, .always_iterates = always_iterates, .rewrite = rename_described};
