#include "core/bufferize/described.h"

#include "core/bufferize/describe.h"
#include "core/bufferize/model.h"
#include "core/ir/layout.h"
#include "core/ir/report.h"
#include "core/ir/signature_parts.h"
#include "core/ir/spelling.h"
#include "core/ir/verify_signature.h"

static const DescribedOp *description_of(const Op *op) {
  return op->info->row->details;
}

bool layout_suits(Context *ctx, LayoutNeed need, const Type *type) {
  return need == NEEDS_NO_LAYOUT || !type_is_memref(type) || !type->layout ||
         (need == NEEDS_CONTIGUOUS && memref_is_contiguous(ctx, type));
}

const OpInfo *described_form_on_buffers(Context *ctx, const OpInfo *info) {
  const DescribedOp *described = info->row->details;
  const OpInfo *target = described->becomes ? op_info(ctx, str(described->becomes)) : info;
  return target->row->traits & OP_UNKNOWN ? info : target;
}

const DescribedResults *described_results_passed_as(const DescribedOp *described, Str group) {
  for (uint32_t i = 0; i < described->result_count; i++)
    if (described->results[i].passed_as && str_is(group, described->results[i].passed_as))
      return &described->results[i];
  return NULL;
}

// Analysis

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
  // As for tensor.insert, a store replaces all of a tensor that has one element.
  const char *becomes = description_of(step->op)->becomes;
  const Type *type = access->use->value->type;
  if (operands->writes && becomes && strcmp(becomes, "memref.store") == 0 && type_is_tensor(type) &&
      type_element_count(type) == 1)
    access->flags &= ~(AccessFlags)ACCESS_KEEPS;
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
  result->read_only |= results->read_only || results->may_be_other;
  result->may_be_global = results->may_be_other;
  result->is_never_freed = results->existing;
  bool is_outside = (results->existing || result->read_only) && !result->sources;
  if (is_outside || is_in_operand)
    result->definition = is_outside ? DEFINED_OUTSIDE : DEFINED_UNKNOWN;
  if (is_in_operand || results->may_be_other || (is_outside && takes_buffers))
    tensor_from_buffer(unit, result);
}

static bool gives_sizes(const Op *op, Span sizes, const Type *result) {
  const Type *first = sizes.count == 1 ? op_operand_type(op, sizes.first) : NULL;
  if (first && (type_is_tensor(first) || type_is_memref(first)))
    return first->rank == result->rank;
  for (uint32_t i = sizes.first; i < sizes.first + sizes.count; i++) {
    const Type *type = op_operand_type(op, i);
    if (type->kind != TYPE_INDEX && !type_is_signless(type, type->width))
      return false;
  }
  return sizes.count == type_dynamic_dims(result);
}

static void check_passed_result(Context *ctx, const Op *op, const DescribedResults *results,
                                const Type *type) {
  if (parts_find(&op->info->signature->parts[ROLE_OPERAND], str(results->passed_as)) &&
      op_named_operand(op, results->passed_as))
    fail_op(ctx, DIAG_BUFFERIZE, op, "has both the result '%s' and the operand '%s' to pass it as",
            results->group, results->passed_as);
  if (type->rank == UNRANKED)
    fail_op(ctx, DIAG_BUFFERIZE, op, "cannot have its unranked result '%s' allocated for it",
            results->group);
  uint32_t dynamic = type_dynamic_dims(type);
  if (dynamic && !results->sizes)
    fail_op(ctx, DIAG_BUFFERIZE, op,
            "has a result '%s' of dynamic size, so its description needs 'sizes'", results->group);
  if (dynamic && !gives_sizes(op, op_operand_group(op, results->sizes), type))
    fail_op(ctx, DIAG_BUFFERIZE, op,
            "needs %u integer%s or one tensor of rank %d in '%s', to allocate its result '%s'",
            dynamic, plural(dynamic), type->rank, results->sizes, results->group);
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
    if (results->may_be_other)
      step_may_load_globals(unit, step);
    for (uint32_t j = span.first; j < span.first + span.count; j++) {
      Tensor *result = step_result(unit, step, j);
      if (result)
        describe_result(unit, result, results, takes_buffers);
      if (result && results->passed_as)
        check_passed_result(unit->ctx, step->op, results, result->type);
    }
  }
}

// Types

// An operand that is updated in place stays so, whatever its layout: the rewrite lends the op a
// copy. That cannot be done for an op that is not finished with the buffer when it ends.
static bool is_copied_back(const Access *access) {
  return access->in_place && (access->flags & ACCESS_WRITES) && !(access->flags & ACCESS_FREES) &&
         access->target && access->target->definition == DEFINED_SAME &&
         !(access->fates & ~(Fates)FATE_LENT);
}

static const Type *operand_type(Unit *unit, const Access *access, const Type *given) {
  const Op *op = access->step->op;
  const DescribedOp *described = description_of(op);
  for (const DescribedOperands *operands = described->operands;
       operands != ITEMS_AFTER(described->operands, described->operand_count); operands++) {
    if (layout_suits(unit->ctx, operands->layout, given))
      continue;
    Span span = op_operand_group(op, operands->group);
    if (use_index(access->use) - span.first < span.count && !is_copied_back(access))
      return buffer_type_like(unit->ctx, given, given);
  }
  return NULL;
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

// Rewriting

// Properties that the new op does not declare stay, as attributes.
static void rename_op(Context *ctx, Op *op, const char *name) {
  OpState state;
  state_init(&state, ctx, op_info(ctx, str(name)), op->loc);
  bool had_result_sizes = op->info->signature->has_result_sizes;
  op->info = state.info;
  if (op_has(op, OP_UNKNOWN)) {
    for (uint32_t i = 0; i < op->region_count; i++)
      if (op_body(op, i) && op_body(op, i)->last && !op_if_written(op_body(op, i)->last))
        op_erase(op_body(op, i)->last);
    return;
  }
  state_set_all(&state, op->attributes);
  state_set_all(&state, op->properties);
  if (!op_info_has_property(state.info, str(SEGMENT_SIZES)))
    state_set(&state, SEGMENT_SIZES, NULL);
  if (had_result_sizes && !op_info_has_property(state.info, str(RESULT_SEGMENT_SIZES)))
    state_set(&state, RESULT_SEGMENT_SIZES, NULL);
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

// The op works on `lent`, which is then copied to `home`, where the tensor lies.
typedef struct Loan {
  Tensor *tensor;
  Value *home, *lent;
} Loan;

typedef VEC(Loan) LoanVec;

static Loan lend_plain_buffer(Unit *unit, Builder before, Builder *after, const Access *access) {
  Context *ctx = unit->ctx;
  Value *home = access->use->value;
  const Type *wanted = buffer_type_like(ctx, home->type, home->type);
  Value *lent = home;
  if (!cast_is_certain(ctx, home->type, wanted)) {
    before.cause = after->cause =
        layout_cause(unit, access->step, use_index(access->use), home->type, wanted);
    lent = emit_copy_of(unit, &before, home, wanted,
                        access_needs_contents(access) && !access->tensor->undefined);
    emit_copy(after, lent, home);
  }
  use_set(access->use, emit_cast(&before, lent, wanted));
  return (Loan){access->target, home, access->use->value};
}

static LoanVec prepare_operands(Unit *unit, Step *step, Builder *builder) {
  const DescribedOp *described = description_of(step->op);
  Builder after = builder_after(unit->ctx, step->op);
  LoanVec loans = {0};
  for (const DescribedOperands *operands = described->operands;
       operands != ITEMS_AFTER(described->operands, described->operand_count); operands++) {
    Span span = op_operand_group(step->op, operands->group);
    for (uint32_t i = span.first; i < span.first + span.count; i++) {
      const Access *access = step_access(step, i);
      if (access && operands->is_destination)
        access->target->buffer = access->use->value;
      if (!access || layout_suits(unit->ctx, operands->layout, access->use->value->type))
        continue;
      Loan loan = lend_plain_buffer(unit, *builder, &after, access);
      if (!operands->is_destination)
        VEC_PUSH(&unit->ctx->scratch, &loans, loan);
    }
  }
  return loans;
}

static Value *allocate_result(Unit *unit, Builder *builder, const DescribedResults *results,
                              const Tensor *result) {
  Context *ctx = unit->ctx;
  const Op *op = result->step->op;
  ValueVec sizes = {0};
  for (int32_t dim = 0; dim < result->type->rank; dim++) {
    if (result->type->shape[dim] != DYNAMIC)
      continue;
    Span given = op_operand_group(op, results->sizes);
    Value *size = op_operand(op, given.first + (given.count > 1 ? sizes.count : 0));
    if (type_is_buffer(size->type))
      size = emit_index_value(builder, emit_size(builder, size, dim));
    else if (size->type->kind != TYPE_INDEX)
      size = build_op(builder, "arith.index_cast", &size, 1, type_index(ctx))->results;
    VEC_PUSH(&ctx->scratch, &sizes, size);
  }
  return emit_alloc(unit, builder, result->view_type, sizes.items);
}

// The op is about to get the groups of `form`.
static void set_group_sizes(Context *ctx, Op *op, const OpInfo *form, Role role, IntVec sizes) {
  const char *name = signature_sizes_name(form->signature, role);
  if (name)
    op_set_property(ctx, op, name, attr_int_array(ctx, 32, sizes.items, sizes.count));
}

// The groups of `form` that take no result are the op's other groups, in order.
static void pass_results(Unit *unit, Step *step, Builder *builder, const OpInfo *form,
                         ValueVec *operands, IntVec *sizes) {
  Arena *scratch = &unit->ctx->scratch;
  const Op *op = step->op;
  const DescribedOp *described = description_of(op);
  const Parts *groups = &form->signature->parts[ROLE_OPERAND];
  const DescribedOperands *next = described->operands;
  for (const Part *group = groups->items; group != VEC_END(groups); group++) {
    uint32_t first = operands->count;
    const DescribedResults *passed = described_results_passed_as(described, group->name);
    while (!passed && described_results_passed_as(described, str(next->group)))
      next++;
    const char *own = passed ? passed->passed_as : next++->group;
    Span span = parts_find(&op->info->signature->parts[ROLE_OPERAND], str(own))
                    ? op_operand_group(op, own)
                    : (Span){0};
    for (uint32_t i = span.first; i < span.first + span.count; i++)
      VEC_PUSH(scratch, operands, op_operand(op, i));
    span = passed ? op_result_group(op, passed->group) : (Span){0};
    for (uint32_t i = span.first; i < span.first + span.count; i++) {
      Tensor *result = step_result(unit, step, i);
      if (!result)
        continue;
      result->buffer = allocate_result(unit, builder, passed, result);
      VEC_PUSH(scratch, operands, result->buffer);
    }
    VEC_PUSH(scratch, sizes, operands->count - first);
  }
}

static bool is_lost_on_buffers(const DescribedOp *described, const DescribedResults *results) {
  bool is_lost = results->passed_as;
  for (uint32_t i = 0; i < described->operand_count; i++)
    is_lost |= described->operands[i].is_destination &&
               strcmp(described->operands[i].results, results->group) == 0;
  return is_lost;
}

// The sizes of the result groups, without the results that have been given a buffer. The op on
// buffers may keep their groups, empty, or not have them.
static IntVec kept_result_sizes(Unit *unit, const Step *step, const OpInfo *form) {
  const DescribedOp *described = description_of(step->op);
  bool keeps_groups = form->signature->parts[ROLE_RESULT].count == described->result_count;
  IntVec sizes = {0};
  for (const DescribedResults *results = described->results;
       results != ITEMS_AFTER(described->results, described->result_count); results++) {
    Span span = op_result_group(step->op, results->group);
    int64_t kept = 0;
    for (uint32_t i = span.first; i < span.first + span.count; i++)
      kept += !step_result(unit, step, i) || !step_result(unit, step, i)->buffer;
    if (keeps_groups || !is_lost_on_buffers(described, results))
      VEC_PUSH(&unit->ctx->scratch, &sizes, kept);
  }
  return sizes;
}

static bool passes_results(const DescribedOp *described) {
  bool passes = false;
  for (uint32_t i = 0; i < described->result_count; i++)
    passes |= described->results[i].passed_as != NULL;
  return passes;
}

static void rewrite(Unit *unit, Step *step, Builder *builder) {
  Context *ctx = unit->ctx;
  const OpInfo *form = described_form_on_buffers(ctx, step->op->info);
  LoanVec loans = prepare_operands(unit, step, builder);
  ValueVec operands = {0};
  IntVec operand_sizes = {0};
  if (passes_results(description_of(step->op)))
    pass_results(unit, step, builder, form, &operands, &operand_sizes);
  IntVec result_sizes = kept_result_sizes(unit, step, form);

  // From here on, the op does not fit its own row.
  rewrite_results(unit, step);
  set_group_sizes(ctx, step->op, form, ROLE_RESULT, result_sizes);
  if (operand_sizes.count) {
    op_set_operands(ctx, step->op, operands.items, operands.count);
    set_group_sizes(ctx, step->op, form, ROLE_OPERAND, operand_sizes);
  }
  for (const Loan *loan = loans.items; loan != VEC_END(&loans); loan++) {
    loan->tensor->buffer->type = loan->lent->type;
    loan->tensor->buffer = loan->home;
  }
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
                                       .operand_type = operand_type,
                                       .result_type = result_type,
                                       .rewrite = rewrite};

static bool always_iterates(const Op *loop) {
  const OpRow *row = loop->info->row;
  return row->lower_bound && bounds_are_ordered(op_named_operand(loop, row->lower_bound),
                                                op_named_operand(loop, row->upper_bound));
}

static void prepare_loop(Context *ctx, Op *op) {
  if (op->info->row->step)
    read_tiles_from_carried(ctx, op);
}

const BufferModel described_flow_buffers = {.traits = MODEL_CONTROL_FLOW,
                                            .prepare = prepare_loop,
                                            .always_iterates = always_iterates,
                                            .rewrite = rename_described};
