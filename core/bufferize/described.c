#include "core/bufferize/described.h"

#include "core/bufferize/model.h"
#include "core/ir/report.h"
#include "core/ir/signature.h"
#include "core/ir/spelling.h"
#include "core/ir/verify_signature.h"

static const DescribedOp *description_of(const Op *op) {
  return op->info->row->details;
}

static AccessFlags flags_of(const DescribedOperands *operands, Marks marks) {
  bool reads = operands->reads ||
               (operands->aliasing == ALIASES_PART && (operands->keeps || !operands->writes));
  bool keeps = operands->aliasing == ALIASES_EQUIVALENT && (operands->keeps || !operands->writes);
  return (reads   ? ACCESS_READS
          : keeps ? ACCESS_KEEPS
                  : 0) |
         (operands->writes ? ACCESS_WRITES : 0) | (marks & MARK_FREE ? ACCESS_FREES : 0);
}

// As the buffer graph has them, but it cannot follow a tensor's buffer into memory or an address.
static Fates fates_of(const Op *op, Marks marks) {
  if (marks & (MARK_STORED | MARK_EXPOSED))
    return FATE_ESCAPED;
  if (marks & (MARK_ASYNC | MARK_KEPT))
    return FATE_DETACHED;
  return op_is_unknown_code(op) && !(marks & (MARK_BORROWED | MARK_FREE)) ? FATE_LENT : 0;
}

static bool is_memory(const Type *type) {
  return type_is_tensor_like(type) || type_is_buffer(type);
}

// NULL if it aliases none. Only a tensor has to.
static Value *aliased_result(Unit *unit, const Step *step, const DescribedOperands *operands,
                             uint32_t position, bool is_tensor) {
  if (operands->aliasing == ALIASES_NOTHING)
    return NULL;
  Span results = op_result_group(step->op, operands->results);
  uint32_t offset = operands->aliasing == ALIASES_EQUIVALENT ? position : 0;
  Value *result = offset < results.count ? &step->op->results[results.first + offset] : NULL;
  if (is_tensor && !(result && is_memory(result->type)))
    fail_op(unit->ctx, DIAG_BUFFERIZE, step->op,
            "has no tensor or buffer among '%s' for its operand '%s' to become", operands->results,
            operands->group);
  return result;
}

// The program may write the buffer, as it may that of to_buffer, unless it is `read_only`.
static void give_buffer(Access *access, const DescribedOperands *operands, const Value *buffer) {
  const DescribedOp *described = description_of(buffer->op);
  bool is_read_only = false;
  for (uint32_t i = 0; i < described->result_count; i++)
    is_read_only |=
        described->results[i].read_only && !strcmp(described->results[i].group, operands->results);
  access->flags |= (access->flags & ACCESS_KEEPS ? ACCESS_READS : 0) | ACCESS_ESCAPES |
                   (is_read_only ? 0 : ACCESS_WRITES);
  access->result = buffer->index;
}

static void describe_operand(Unit *unit, Access *access, const DescribedOperands *operands,
                             Value *aliased) {
  Step *step = access->step;
  Marks marks = op_operand_marks(step->op, use_index(access->use));
  access->flags = flags_of(operands, marks);
  access->pattern = operands->elementwise ? step : NULL;
  access_keeps(access, fates_of(step->op, marks));
  if (!aliased)
    return;
  Tensor *result = unit_tensor(unit, aliased);
  if (!result) {
    give_buffer(access, operands, aliased);
    return;
  }
  bool is_same = operands->aliasing == ALIASES_EQUIVALENT && !result->sources &&
                 result->type == access->tensor->type;
  result->definition = is_same ? DEFINED_SAME : DEFINED_UNKNOWN;
  access_flows_to(access, result, access->flags);
  step_keep_result(unit, step, result, access->fates);
}

static void require_one_space(const Unit *unit, const Op *op, const Type *first,
                              const Type *second) {
  if (first && type_is_memref(first) && type_is_memref(second) &&
      first->memory_space != second->memory_space)
    fail_op(unit->ctx, DIAG_BUFFERIZE, op,
            "has inconsistent memory spaces: a result may be %s or %s", type_text(unit->ctx, first),
            type_text(unit->ctx, second));
}

// A tensor that may lie in a buffer operand is marked read-only, since others may lie there too.
static void describe_operands(Unit *unit, Step *step, const DescribedOperands *operands) {
  Span span = op_operand_group(step->op, operands->group);
  for (uint32_t i = 0; i < span.count; i++) {
    Access *access = step_access(step, span.first + i);
    const Type *type = op_operand_type(step->op, span.first + i);
    Value *aliased = aliased_result(unit, step, operands, i, access);
    Tensor *result = aliased ? unit_tensor(unit, aliased) : NULL;
    if (aliased && operands->is_destination && (access || result) && aliased->type != type)
      fail_op(unit->ctx, DIAG_BUFFERIZE, step->op,
              "needs its destination '%s' and its result to have one type", operands->group);
    if (access) {
      describe_operand(unit, access, operands, aliased);
    } else if (result && type_is_buffer(type)) {
      require_one_space(unit, step->op, result->viewed_type, type);
      result->viewed_type = type;
      result->read_only = true;
    }
  }
}

static void describe_result(Unit *unit, Tensor *result, const DescribedResults *results,
                            bool takes_buffers) {
  bool is_in_operand = result->read_only;
  result->undefined = results->undefined && !results->existing && !result->sources;
  result->read_only |= results->read_only;
  bool is_outside = (results->existing || result->read_only) && !result->sources;
  if (is_outside || is_in_operand)
    result->definition = is_outside ? DEFINED_OUTSIDE : DEFINED_UNKNOWN;
  if (is_in_operand || (is_outside && takes_buffers))
    tensor_from_buffer(unit, result);
}

static void describe(Unit *unit, Step *step) {
  const DescribedOp *described = description_of(step->op);
  bool takes_buffers = false;
  for (uint32_t i = 0; i < step->op->operand_count; i++)
    takes_buffers |= type_is_buffer(op_operand_type(step->op, i));
  for (uint32_t i = 0; i < described->operand_count; i++)
    describe_operands(unit, step, &described->operands[i]);
  for (uint32_t i = 0; i < described->result_count; i++) {
    const DescribedResults *results = &described->results[i];
    Span span = op_result_group(step->op, results->group);
    for (uint32_t j = span.first; j < span.first + span.count; j++)
      if (step_result(unit, step, j))
        describe_result(unit, step_result(unit, step, j), results, takes_buffers);
  }
}

static const Type *result_type(Unit *unit, const Tensor *result) {
  if (result->definition == DEFINED_SAME)
    return access_buffer_type(result->sources);
  const Type *near = result->viewed_type;
  for (const Access *source = result->sources; source; source = source->next_source) {
    require_one_space(unit, result->step->op, near, source->tensor->buffer_type);
    near = near ? near : source->tensor->buffer_type;
  }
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
